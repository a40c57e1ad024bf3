import { UserError } from '../../shared/errors.ts';
import { COMPILER, hasProgram, sqliteFailure } from '../../main/engine/system.ts';
import { runInShell } from './run.ts';
import { installSystemPackages } from './system-packages.ts';

const REBUILD = 'npm rebuild better-sqlite3 webgpu';

/** Runs after a fresh installation, and after a change of Node version. */
export function ensureNativeModules(): void {
  if (!sqliteFailure()) return;
  console.log('Preparing SQLite, which takes two minutes where it has to be compiled…');
  try {
    runInShell(REBUILD);
  } catch (error) {
    // A compiler is needed only when no prebuilt SQLite can be downloaded.
    if (process.platform !== 'linux' || ['g++', 'make', 'python3'].every(hasProgram)) throw error;
    installSystemPackages([COMPILER]);
    runInShell(REBUILD);
  }
  const failure = sqliteFailure();
  if (failure) throw new UserError(`SQLite does not load after \`${REBUILD}\`: ${failure}.`);
}
