import { existsSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import type { TraceSummary } from '../../shared/model.ts';
import { Catalog } from '../analysis/catalog.ts';
import { listRuns } from '../trace/runs.ts';
import { explainError, Trace } from '../trace/trace.ts';

const MOST_OPEN = 8;

interface Entry {
  readonly catalog: Catalog;
  /** Changes when the file is replaced or written to. */
  readonly version: string;
  users: number;
}

function versionOf(path: string): string {
  const stats = existsSync(path) ? statSync(path) : undefined;
  return `${stats?.ino} ${stats?.ctimeMs} ${stats?.size}`;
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

/** Keeps the traces in use open between requests. */
export class OpenTraces {
  private readonly entries = new Map<string, Entry>();

  async use<T>(path: string, work: (catalog: Catalog) => T | Promise<T>): Promise<T> {
    const key = resolve(path);
    const entry = this.entry(key, path);
    entry.users++;
    try {
      return await work(entry.catalog);
    } catch (error) {
      throw explainError(error, path);
    } finally {
      if (--entry.users === 0 && this.entries.get(key) !== entry) entry.catalog.trace.close();
    }
  }

  close(): void {
    for (const key of this.entries.keys()) this.retire(key);
  }

  private entry(key: string, path: string): Entry {
    const known = this.entries.get(key);
    if (known?.version === versionOf(key)) return known;
    this.retire(key);
    const [oldest] = this.entries.keys();
    if (oldest !== undefined && this.entries.size >= MOST_OPEN) this.retire(oldest);
    const entry = { catalog: new Catalog(Trace.open(path)), version: versionOf(key), users: 0 };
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
