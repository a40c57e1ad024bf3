import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import type { RecentTrace } from '../../shared/model.ts';
import { dataFolder } from '../host/paths.ts';

const MOST_RECENT = 12;
const stored = z.array(z.object({ path: z.string(), openedAt: z.string() }));

function listFile(): string {
  return join(dataFolder(), 'recent.json');
}

export function listRecentTraces(): RecentTrace[] {
  try {
    return stored.parse(JSON.parse(readFileSync(listFile(), 'utf8'))).filter(({ path }) => existsSync(path));
  } catch {
    // There is no list yet, or it is damaged; the next trace opened starts a new one.
    return [];
  }
}

export function rememberTrace(path: string): void {
  const others = listRecentTraces().filter((recent) => recent.path !== path);
  const draft = `${listFile()}.${process.pid}`;
  try {
    mkdirSync(dataFolder(), { recursive: true });
    writeFileSync(
      draft,
      JSON.stringify([{ path, openedAt: new Date().toISOString() }, ...others].slice(0, MOST_RECENT)),
    );
    renameSync(draft, listFile());
  } catch {
    // A read-only home folder is no reason not to open a trace.
  }
}
