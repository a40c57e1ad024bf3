// Installs the npm packages unless they already match the lock. Plain JavaScript, because nothing else is there yet.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';

const read = (path) => JSON.parse(readFileSync(path, 'utf8'));

const oldestNode = read('package.json').engines.node.replace('>=', '');
if (process.versions.node.localeCompare(oldestNode, 'en', { numeric: true }) < 0) {
  console.error(`Kernelscope needs Node ${oldestNode} or later, and this is ${process.versions.node}.`);
  process.exit(2);
}

function matchesLock() {
  // npm writes this last, so an interrupted installation has none.
  const record = 'node_modules/.package-lock.json';
  if (!existsSync(record)) return false;
  const installed = read(record).packages;
  return Object.entries(read('package-lock.json').packages).every(
    ([path, wanted]) => path === '' || (installed[path] ? installed[path].version === wanted.version : wanted.optional),
  );
}

if (!matchesLock()) {
  console.log('Installing npm packages…');
  // The rest of the set-up runs the install scripts, once it has seen to a compiler.
  const { status } = spawnSync('npm ci --include=dev --ignore-scripts --loglevel=error', {
    shell: true,
    stdio: 'inherit',
  });
  if (status !== 0) process.exit(2);
}
