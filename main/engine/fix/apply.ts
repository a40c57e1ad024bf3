/** Writes proven fixes into the user's own files, where the recorded text is there exactly once. */
import { readdirSync, readFileSync, realpathSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { systemProblem } from '../../../shared/errors.ts';
import type { AppliedFix, Fix } from '../../../shared/fixes.ts';
import { nameOf } from '../../../shared/format.ts';
import type { ObjectRef } from '../../../shared/model.ts';
import type { Catalog } from '../../trace/catalog.ts';
import { findSite } from '../../trace/objects.ts';
import type { Workspace } from '../handlers.ts';

/** A folder such as the home folder is not searched to its end. */
const MOST_FILES = 20_000;
const LARGEST_FILE_BYTES = 2 ** 24;
const NOT_THE_USERS = /(^|[\\/])node_modules([\\/]|$)/;

interface Match {
  readonly file: string;
  readonly changed: () => Buffer;
}

/** Gives `otherwise` for a file or a folder that cannot be read. */
function attempt<T>(work: () => T, otherwise: T): T {
  try {
    return work();
  } catch {
    return otherwise;
  }
}

function filesUnder(roots: readonly string[]): string[] {
  const [folders, files] = [new Set(roots), [] as string[]];
  for (const folder of folders) {
    for (const entry of files.length < MOST_FILES
      ? attempt(() => readdirSync(folder, { withFileTypes: true }), [])
      : []) {
      if (entry.name.startsWith('.') || NOT_THE_USERS.test(entry.name)) continue;
      if (entry.isDirectory()) folders.add(join(folder, entry.name));
      else if (entry.isFile()) files.push(join(folder, entry.name));
    }
  }
  return files;
}

function matchesIn(file: string, recorded: string, fixed: string): Match[] {
  const stats = statSync(file);
  const bytes = stats.isFile() && stats.size <= LARGEST_FILE_BYTES ? readFileSync(file) : Buffer.alloc(0);
  // A trace and a compiled module hold the text too.
  if (bytes.includes(0)) return [];
  // JavaScript and SPIR-V both give a text with Windows's line ends without them.
  const withLineEnds = (text: string, end: string): Buffer => Buffer.from(text.trim().replace(/\r?\n/g, end));
  const pairs = [['\n', '\r\n'].slice(0, recorded.trim().includes('\n') ? 2 : 1)]
    .flat()
    .map((end) => [withLineEnds(recorded, end), withLineEnds(fixed, end)] as const);
  return pairs.flatMap(([before, after]) => {
    const starts = new Set([bytes.indexOf(before), bytes.lastIndexOf(before)].filter((start) => start >= 0));
    return Array.from(starts, (start) => ({
      file,
      changed: () => Buffer.concat([bytes.subarray(0, start), after, bytes.subarray(start + before.length)]),
    }));
  });
}

/** The files that made the module come first, so that a copy elsewhere does not matter. */
function search(catalog: Catalog, module: ObjectRef, fixed: string, given: string | undefined): Match[] {
  const recorded = catalog.code(module.id);
  if (given !== undefined) return matchesIn(given, recorded, fixed);
  const among = (files: readonly string[]): Match[] =>
    [...new Set(files.flatMap((file) => attempt(() => [realpathSync(file)], [])))].flatMap((file) =>
      attempt(() => matchesIn(file, recorded, fixed), []),
    );
  const callers = (findSite(catalog.trace, catalog.object(module.id)?.site ?? null)?.stack ?? [])
    .map(({ file }) => attempt(() => fileURLToPath(file), file))
    .filter((file) => !NOT_THE_USERS.test(file) && attempt(() => statSync(file).isFile(), false));
  const own = among(callers);
  const program = typeof catalog.module(module.id) === 'string' ? callers.slice(-1).map(dirname) : [];
  return own.length > 0 ? own : among(filesUnder([...program, process.cwd()]));
}

function apply(catalog: Catalog, module: ObjectRef, fixed: string, given: string | undefined): AppliedFix {
  const shader = nameOf(module);
  const unchanged = (problem: string): AppliedFix => ({ shader, file: null, problem });
  try {
    const matches = search(catalog, module, fixed, given);
    const [match, other] = matches;
    const files = [...new Set(matches.map(({ file }) => file))];
    if (!match) {
      const where = given ?? "the program's files or under this folder";
      return unchanged(
        `its recorded text is not in ${where}; the program may put it together, or it has been edited since`,
      );
    }
    if (other) return unchanged(`its recorded text is found more than once, in ${files.join(', ')}`);
    writeFileSync(match.file, match.changed());
    return { shader, file: match.file, problem: null };
  } catch (error) {
    return unchanged(systemProblem(error));
  }
}

/** With `file`, it looks nowhere else. */
export function applyFixes(
  { traces }: Workspace,
  path: string,
  fixes: readonly Fix[],
  file?: string,
): Promise<AppliedFix[]> {
  // A shader's last fix has the earlier ones in it.
  const last = new Map(
    fixes.flatMap(({ proven, module, code }) => (proven && module ? [[module.id, { module, code }]] : [])),
  );
  return traces.use(path, (catalog) =>
    Array.from(last.values(), ({ module, code }) =>
      code === null
        ? { shader: nameOf(module), file: null, problem: 'the module carries no source' }
        : apply(catalog, module, code, file),
    ),
  );
}
