import { createRequire } from 'node:module';
import { join } from 'node:path';
import { UserError } from '../../../shared/errors.ts';
import { COMPILER, hasProgram, sqliteFailure } from '../system.ts';
import { runInShell } from './run.ts';
import { installSystemPackages } from './system-packages.ts';

const REBUILD = 'npm rebuild better-sqlite3 webgpu';

/** In the project that holds the package: once Kernelscope is a dependency, that is not Kernelscope. */
function rebuild(): void {
  const manifest = createRequire(import.meta.url).resolve('better-sqlite3/package.json');
  runInShell(REBUILD, {}, join(manifest, '..', '..', '..'));
}

/** Runs after a fresh installation, and after a change of Node version. */
export function ensureNativeModules(): void {
  if (!sqliteFailure()) return;
  console.log('Preparing SQLite, which takes two minutes where it has to be compiled…');
  try {
    rebuild();
  } catch (error) {
    // A compiler is needed only when no prebuilt SQLite can be downloaded.
    if (process.platform !== 'linux' || ['g++', 'make', 'python3'].every(hasProgram)) throw error;
    installSystemPackages([COMPILER]);
    rebuild();
  }
  const failure = sqliteFailure();
  if (failure) throw new UserError(`SQLite does not load after \`${REBUILD}\`: ${failure}.`);
}
