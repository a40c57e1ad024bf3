/**
 * An older trace is read through temporary views that give it today's tables, so reading never changes the file. Its
 * first write migrates it, in the same transaction: a kill then leaves it as it was.
 */
import type Database from 'better-sqlite3';
import { SCHEMA_VERSION, TABLES } from './schema.ts';

/** By table, what today's has over format 1's. Null for a table that it lacks. */
const SINCE_FORMAT_1: Readonly<Partial<Record<keyof typeof TABLES, string | null>>> = {
  runs: "'webgpu' AS api",
  submits: 'NULL AS queue',
  bindings: '0 AS element',
  modules: null,
  checks: null,
};

const versionOf = (db: Database.Database): number => db.pragma('user_version', { simple: true }) as number;

/** Gives whether the trace is older. */
export function presentAsCurrent(db: Database.Database): boolean {
  if (versionOf(db) === SCHEMA_VERSION) return false;
  db.pragma('temp_store = MEMORY');
  for (const [table, added] of Object.entries(SINCE_FORMAT_1)) {
    if (added) db.exec(`CREATE TEMP VIEW ${table} AS SELECT *, ${added} FROM main.${table}`);
    else db.exec(TABLES[table as keyof typeof TABLES].replace('CREATE', 'CREATE TEMP'));
  }
  return true;
}

/** Call in a transaction, after `presentAsCurrent`. */
export function migrate(db: Database.Database): void {
  // Another process may have been first.
  const isDone = versionOf(db) === SCHEMA_VERSION;
  for (const [table, added] of Object.entries(SINCE_FORMAT_1)) {
    db.exec(`DROP ${added ? 'VIEW' : 'TABLE'} temp.${table}`);
    if (isDone) continue;
    const create = TABLES[table as keyof typeof TABLES];
    if (!added) db.exec(create);
    // Copied aside, since a new column may be part of the key. A run's number is never used again.
    else
      db.exec(`
        CREATE TEMP TABLE kept AS SELECT *, ${added} FROM ${table};
        CREATE TEMP TABLE numbered AS SELECT * FROM main.sqlite_sequence WHERE name = '${table}';
        DROP TABLE ${table};
        ${create}
        INSERT INTO main.sqlite_sequence SELECT * FROM numbered;
        INSERT INTO ${table} SELECT * FROM kept;
        DROP TABLE kept;
        DROP TABLE numbered;`);
  }
  db.pragma(`user_version = ${SCHEMA_VERSION}`);
}
