import { existsSync } from 'node:fs';
import { z } from 'zod';
import type { RecentTrace } from '../../shared/model.ts';
import { readDataFile, writeDataFile } from './data-file.ts';

const FILE_NAME = 'recent.json';
const MOST_RECENT = 12;
const stored = z.array(z.object({ path: z.string(), openedAt: z.string() }));

export function listRecentTraces(): RecentTrace[] {
  return (readDataFile(FILE_NAME, stored) ?? []).filter(({ path }) => existsSync(path));
}

function allBut(path: string): RecentTrace[] {
  return listRecentTraces().filter((recent) => recent.path !== path);
}

export function rememberTrace(path: string): void {
  try {
    writeDataFile(FILE_NAME, [{ path, openedAt: new Date().toISOString() }, ...allBut(path)].slice(0, MOST_RECENT));
  } catch {
    // A read-only home folder is no reason not to open a trace.
  }
}

export function forgetTrace(path: string): void {
  writeDataFile(FILE_NAME, allBut(path));
}
