import { constants, rmSync } from 'node:fs';
import { chmod, copyFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { messageOf, UserError } from '../../shared/errors.ts';
import type { TraceSummary } from '../../shared/model.ts';
import { APIS } from '../drivers/drivers.ts';
import { Catalog } from '../trace/catalog.ts';
import { listRuns } from '../trace/runs.ts';
import { explainFailure } from '../trace/seal.ts';
import { Trace } from '../trace/trace.ts';
import { makeTemporaryFolder } from '../host/paths.ts';
import { recoverTrace } from '../recording/recover.ts';
import { versionOf } from '../recording/unfinished.ts';
import { loadImporters } from './drivers.ts';
import type { TraceFile } from './kernel-process/messages.ts';

const MOST_OPEN = 8;

interface Entry {
  readonly catalog: Catalog;
  /** Changes when the file is replaced or written to. */
  readonly version: string;
  users: number;
}

/** Takes what is written to a read-only trace. */
interface WorkingCopy {
  readonly file: string;
  /** The original's. */
  readonly version: string;
}

async function copyToWorkOn(path: string): Promise<WorkingCopy> {
  const copy = { file: join(makeTemporaryFolder(), 'copy.ktrace'), version: versionOf(path) };
  try {
    await copyFile(path, copy.file, constants.COPYFILE_FICLONE);
    await chmod(copy.file, 0o600);
    return copy;
  } catch (error) {
    discard(copy);
    throw new UserError(`${path} is read-only, and could not be copied to ${tmpdir()} to work on: ${messageOf(error)}`);
  }
}

function discard({ file }: WorkingCopy): void {
  rmSync(dirname(file), { recursive: true, force: true, maxRetries: 3 });
}

export function summarizeTrace(trace: Trace): TraceSummary {
  return { path: trace.path, bytes: trace.bytes, readOnly: trace.readOnly, runs: listRuns(trace) };
}

/** Opens a trace for one piece of work. */
export async function withTrace<T>(path: string, work: (catalog: Catalog) => T | Promise<T>): Promise<T> {
  const traces = new OpenTraces();
  try {
    return await traces.use(path, work);
  } finally {
    traces.close();
  }
}

/** @throws UserError that says why it does not open. */
export function checkOpens(path: string): Promise<void> {
  return withTrace(path, () => {});
}

/** Keeps the traces in use open between requests. */
export class OpenTraces {
  private readonly entries = new Map<string, Entry>();
  private readonly copies = new Map<string, WorkingCopy>();

  async use<T>(path: string, work: (catalog: Catalog) => T | Promise<T>): Promise<T> {
    const key = resolve(path);
    await recoverTrace(key, loadImporters);
    const entry = this.entry(key, path);
    entry.users++;
    try {
      return await work(entry.catalog);
    } catch (error) {
      throw explainFailure(error, entry.catalog.trace, path);
    } finally {
      if (--entry.users === 0 && this.entries.get(key) !== entry) entry.catalog.trace.close();
    }
  }

  /** For another process to open. */
  locate(path: string): Promise<TraceFile> {
    return this.use(path, ({ trace }) => ({ path, file: trace.file }));
  }

  /** The file to write to, which is the trace itself unless that is read-only. Later uses of `path` see it. */
  async makeWritable(path: string): Promise<string> {
    const key = resolve(path);
    if (await this.use(path, ({ trace }) => trace.readOnly && trace.file === key)) {
      const copy = await copyToWorkOn(key);
      // Another job may have made one meanwhile.
      if (this.copies.has(key)) discard(copy);
      else this.copies.set(key, copy);
    }
    return this.fileOf(key);
  }

  close(): void {
    for (const key of this.entries.keys()) this.retire(key);
    this.copies.forEach(discard);
    this.copies.clear();
  }

  private fileOf(key: string): string {
    const copy = this.copies.get(key);
    if (!copy || copy.version === versionOf(key)) return copy?.file ?? key;
    this.retire(key);
    this.copies.delete(key);
    discard(copy);
    return key;
  }

  private entry(key: string, path: string): Entry {
    const file = this.fileOf(key);
    const known = this.entries.get(key);
    if (known?.version === versionOf(file)) return known;
    this.retire(key);
    const [oldest] = this.entries.keys();
    if (oldest !== undefined && this.entries.size >= MOST_OPEN) this.retire(oldest);
    const entry = {
      catalog: new Catalog(Trace.open(path, file === key ? path : file), APIS),
      version: versionOf(file),
      users: 0,
    };
    this.entries.set(key, entry);
    return entry;
  }

  /** Whoever is still using it closes it. */
  private retire(key: string): void {
    const entry = this.entries.get(key);
    this.entries.delete(key);
    if (entry?.users === 0) entry.catalog.trace.close();
  }
}
