import { accessSync, closeSync, constants, existsSync, openSync, readSync, statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import Database from 'better-sqlite3';
import { UserError, codeOf, systemProblem } from '../../shared/errors.ts';
import { migrate, presentAsCurrent } from './migrations.ts';
import { APPLICATION_ID, SCHEMA, SCHEMA_VERSION } from './schema.ts';
import { DamagedValue } from './stored-json.ts';

export const PAGE_BYTES = 16_384;
const HEADER_BYTES = 100;
const MAGIC = 'SQLite format 3\0';
/** Another process holds the lock only while it commits a batch. */
const BUSY_TIMEOUT_MS = 60_000;

const FILE_PROBLEMS: Readonly<Record<string, string>> = {
  ENOENT: 'does not exist',
  ENOTDIR: 'does not exist',
  EISDIR: 'is a folder, not a trace',
};

const SQLITE_PROBLEMS: Readonly<Record<string, string>> = {
  SQLITE_FULL: 'could not be written: the disk is full',
  SQLITE_IOERR: 'could not be read or written: the disk is full, over its quota or failing',
  SQLITE_CORRUPT: 'is truncated or damaged',
  SQLITE_NOTADB: 'is truncated or damaged',
  SQLITE_READONLY: 'is read-only',
  SQLITE_CANTOPEN: 'could not be opened',
  SQLITE_BUSY: 'is locked by another program',
};

/** Gives SQLite's complaints about the file or the disk in the user's terms, and leaves other errors as they are. */
export function explainError(error: unknown, path: string): unknown {
  if (error instanceof DamagedValue) return new UserError(`${path} is damaged: ${error.message}.`, { cause: error });
  if (!(error instanceof Database.SqliteError)) return error;
  const problem = SQLITE_PROBLEMS[error.code.split('_', 2).join('_')] ?? `is damaged (${error.message})`;
  return new UserError(`${path} ${problem}.`, { cause: error });
}

function readHeader(path: string): Buffer {
  const header = Buffer.alloc(HEADER_BYTES);
  let file: number | undefined;
  try {
    // Without O_NONBLOCK, opening a named pipe would wait for a writer.
    file = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    return header.subarray(0, readSync(file, header));
  } catch (error) {
    const problem = FILE_PROBLEMS[codeOf(error)] ?? `cannot be read: ${systemProblem(error)}`;
    throw new UserError(`${path} ${problem}.`);
  } finally {
    if (file !== undefined) closeSync(file);
  }
}

/** Read by hand, because SQLite may write to a database that it opens, and this one may not be ours. */
function checkHeader(path: string): void {
  const header = readHeader(path);
  if (header.length === 0) throw new UserError(`${path} is empty.`);
  const isSqlite = MAGIC.startsWith(header.toString('latin1', 0, MAGIC.length));
  if (!isSqlite) throw new UserError(`${path} is not a Kernelscope trace.`);
  if (header.length < HEADER_BYTES) throw new UserError(`${path} is truncated.`);
  if (header.readUInt32BE(68) !== APPLICATION_ID) {
    throw new UserError(`${path} is an SQLite database, but not a Kernelscope trace.`);
  }
  const version = header.readUInt32BE(60);
  if (version > SCHEMA_VERSION) {
    throw new UserError(
      `${path} is in trace format ${version}, and this Kernelscope reads up to ${SCHEMA_VERSION}: update Kernelscope.`,
    );
  }
}

function isWritable(path: string): boolean {
  try {
    accessSync(path, constants.W_OK);
    // The journal goes beside the file.
    accessSync(dirname(path), constants.W_OK);
  } catch {
    return false;
  }
  // Root may write to anything, but a file that was marked read-only is meant to stay as it is.
  return (statSync(path).mode & 0o222) !== 0;
}

/** An open trace file. The other files of this folder hold the queries. */
export class Trace {
  /** In a format that its first write will migrate. */
  isOlder = false;
  private readonly statements = new Map<string, Database.Statement>();

  private constructor(
    /** As the user knows it. `file` differs when this is a working copy of a read-only trace. */
    readonly path: string,
    private readonly db: Database.Database,
  ) {
    db.pragma('trusted_schema = OFF');
  }

  /** `path` must be missing or empty. */
  static create(path: string): Trace {
    try {
      const db = new Database(resolve(path), { timeout: BUSY_TIMEOUT_MS });
      db.pragma(`page_size = ${PAGE_BYTES}`);
      // So that deleting a run gives its space back.
      db.pragma('auto_vacuum = INCREMENTAL');
      db.transaction(() => {
        db.pragma(`application_id = ${APPLICATION_ID}`);
        db.pragma(`user_version = ${SCHEMA_VERSION}`);
        db.exec(SCHEMA);
      })();
      return new Trace(resolve(path), db);
    } catch (error) {
      throw explainError(error, path);
    }
  }

  static open(path: string, file = path): Trace {
    checkHeader(file);
    let db: Database.Database | undefined;
    try {
      db = new Database(resolve(file), { fileMustExist: true, readonly: !isWritable(file), timeout: BUSY_TIMEOUT_MS });
      const trace = new Trace(resolve(path), db);
      // SQLite notices missing pages, but not a last page that is cut short.
      const expected =
        trace.value<number>('SELECT page_count * page_size FROM pragma_page_count, pragma_page_size') ?? 0;
      if (trace.bytes < expected && !existsSync(`${file}-journal`)) throw new UserError(`${path} is truncated.`);
      trace.isOlder = presentAsCurrent(db);
      trace.value('SELECT count(*) FROM runs');
      return trace;
    } catch (error) {
      db?.close();
      throw explainError(error, path);
    }
  }

  get file(): string {
    return this.db.name;
  }

  get readOnly(): boolean {
    return this.db.readonly || this.file !== this.path;
  }

  get bytes(): number {
    return statSync(this.file).size;
  }

  sql<Row = unknown>(text: string): Database.Statement<unknown[], Row> {
    let statement = this.statements.get(text);
    if (!statement) this.statements.set(text, (statement = this.db.prepare(text)));
    return statement as Database.Statement<unknown[], Row>;
  }

  /** The first column of the first row. */
  value<T>(text: string, ...parameters: unknown[]): T | undefined {
    return this.sql<T>(text)
      .pluck()
      .get(...parameters);
  }

  /** Makes a function that this connection's queries can call. */
  define<Args extends unknown[]>(name: string, call: (...args: Args) => unknown): void {
    this.db.function(name, { deterministic: true, directOnly: true }, call as (...args: unknown[]) => unknown);
  }

  /** All of `work` is written, or none of it. */
  write<T>(work: () => T): T {
    const { isOlder } = this;
    this.isOlder = false;
    try {
      return this.db
        .transaction(() => {
          if (isOlder) migrate(this.db);
          return work();
        })
        .immediate();
    } catch (error) {
      this.isOlder = isOlder;
      throw explainError(error, this.path);
    }
  }

  /** Returns the pages that deleting freed to the disk. */
  shrink(): void {
    this.write(() => this.db.pragma('incremental_vacuum'));
  }

  close(): void {
    this.db.close();
  }
}
