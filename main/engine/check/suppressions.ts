/** The suppressions file, which is the user's: it is found, read and edited in place, and never reformatted. */
import { accessSync, chmodSync, constants, existsSync, realpathSync, renameSync, rmSync, statSync } from 'node:fs';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, isAbsolute, join, resolve } from 'node:path';
import { createScanner } from 'jsonc-parser';
import { z } from 'zod';
import { messageOf, UserError } from '../../../shared/errors.ts';
import { suppression, type Suppression, type SuppressionEntry } from '../../analysis/findings/suppressions.ts';
import { findSite, listObjects } from '../../trace/objects.ts';
import type { Trace } from '../../trace/trace.ts';
import { parseJson, parseJsonTree } from './commented-json.ts';
import { dataFolder, examplesFolder, packageRoot } from '../../host/paths.ts';
import { readText } from '../../host/text-file.ts';

const FILE_NAME = 'kernelscope-suppressions.json';
const EXAMPLES_FILE_NAME = 'example-suppressions.json';
const EXAMPLE = '[{ "kind": "layout-mismatch", "kernel": "NAME", "reason": "WHY" }]';
/** The first buffers may be a library's own. */
const BUFFERS_TRIED = 16;

function nearest(folder: string): string | undefined {
  const file = join(folder, FILE_NAME);
  if (existsSync(file)) return file;
  return dirname(folder) === folder ? undefined : nearest(dirname(folder));
}

/** The files of the program's calls, outermost first. */
function callersOf(trace: Trace): string[] {
  return listObjects(trace, 'buffer', 0, BUFFERS_TRIED)
    .flatMap(({ site }) => findSite(trace, site)?.stack.toReversed() ?? [])
    .map((frame) => frame.file);
}

/**
 * The files in force, the first of which takes new entries and may not exist yet. The program's own is always among
 * them, so no other can shadow it.
 */
export function findSuppressionsFiles(trace: Trace): [string, ...string[]] {
  const here = process.cwd();
  const callers = callersOf(trace);
  // Looking for a network share would send it the user's credentials, and the trace may be a stranger's.
  const source = callers.find(
    (path) => isAbsolute(path) && !/^[\\/]{2}|[\\/]node_modules[\\/]/.test(path) && existsSync(path),
  );
  // An example's entries must not hide findings in the user's code. One that ships as a trace has relative paths.
  const isExample =
    callers.length > 0 && callers.every((path) => dirname(resolve(packageRoot, path)) === examplesFolder);
  const found = isExample
    ? [join(dataFolder(), EXAMPLES_FILE_NAME), nearest(here)]
    : [nearest(here), source && nearest(dirname(source))];
  const [first, ...others] = new Set(found.flatMap((file) => file || []));
  return [first ?? join(source ? dirname(source) : here, FILE_NAME), ...others];
}

export function readSuppressions(path: string): Suppression[] {
  const entries = parseJson(readText(path), path, z.array(suppression), EXAMPLE) ?? [];
  return entries.map((entry) => ({ ...entry, file: resolve(path) }));
}

/** Only inserts. jsonc-parser's own edit reformats the last entry and takes away its comment. */
function withEntry(text: string, path: string, entry: SuppressionEntry): string {
  const newline = text.includes('\r\n') ? '\r\n' : '\n';
  const members = Object.entries(entry).flatMap(([key, value]) =>
    value === null ? [] : `"${key}": ${JSON.stringify(value)}`,
  );
  const line = `${/^[ \t]+(?=\{)/m.exec(text)?.[0] ?? '  '}{ ${members.join(', ')} }`;
  const list = parseJsonTree(text, path);
  if (!list) return [...(text.trim() ? [text.trimEnd()] : []), '[', line, ']', ''].join(newline);

  const close = list.offset + list.length - 1;
  const last = list.children?.at(-1);
  const end = last ? last.offset + last.length : list.offset + 1;
  const between = text.slice(end, close);
  const scanner = createScanner(between, true);
  scanner.scan();
  const hasComma = between[scanner.getTokenOffset()] === ',';
  const opened = /\n[ \t]*$/.test(between) ? between.replace(/[ \t]*$/, '') : between + newline;
  const added = `${last && !hasComma ? ',' : ''}${opened}${line}${hasComma ? ',' : ''}${newline}`;
  return text.slice(0, end) + added + text.slice(close);
}

/** In one step, so that a full disk leaves the old text. */
export function replaceFile(path: string, text: string): void {
  const target = existsSync(path) ? realpathSync(path) : path;
  const draft = `${target}.${process.pid}.tmp`;
  try {
    const mode = statSync(target, { throwIfNoEntry: false })?.mode;
    if (mode !== undefined && (mode & 0o222) === 0) throw new Error('it is read-only');
    if (mode !== undefined) accessSync(target, constants.W_OK);
    mkdirSync(dirname(draft), { recursive: true });
    writeFileSync(draft, text, { flush: true });
    if (mode !== undefined) chmodSync(draft, mode);
    renameSync(draft, target);
  } catch (error) {
    rmSync(draft, { force: true });
    throw new UserError(`${path} could not be written: ${messageOf(error)}`);
  }
}

export function appendSuppression(path: string, entry: SuppressionEntry): void {
  const exists = existsSync(path);
  if (exists && !statSync(path).isFile()) throw new UserError(`${path} could not be written: it is not a file.`);
  // Throws for a file that is not right, which is then left alone. The second read keeps a byte order mark.
  if (exists) readSuppressions(path);
  replaceFile(path, withEntry(exists ? readFileSync(path, 'utf8') : '', path, entry));
}
