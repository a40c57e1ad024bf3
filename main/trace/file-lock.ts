/** Locks that end with their process however it dies. Node has none of its own, so they are SQLite's. */
import Database from 'better-sqlite3';

const TAKE = {
  shared: 'BEGIN; SELECT * FROM sqlite_schema',
  exclusive: 'PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE',
};

export interface FileLock {
  close(): void;
}

/** Undefined if others were still in the way after `timeoutMs`. The lock lasts only while it is referenced. */
export function lockFile(file: string, kind: keyof typeof TAKE, timeoutMs = 0): FileLock | undefined {
  const db = new Database(file, { timeout: timeoutMs });
  try {
    return db.exec(TAKE[kind]);
  } catch (error) {
    db.close();
    if (error instanceof Database.SqliteError && error.code === 'SQLITE_BUSY') return undefined;
    throw error;
  }
}
