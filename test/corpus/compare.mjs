// Holds a backend's replay of the corpus to Dawn's recording, within WGSL's accuracy bounds. It needs only the built command:
//   node test/corpus/compare.mjs BACKEND [PROGRAM...] [-- REPLAY OPTIONS]
import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { CORPUS, LACKS_FEATURE, programNamed } from './index.mjs';
import { floatOf } from './operations/values.mjs';

const CLI = join(import.meta.dirname, '../../out/main/cli.js');

async function kernelscopeWith(variables, ...args) {
  const options = { env: { ...process.env, ...variables }, maxBuffer: 2 ** 29 };
  return (await promisify(execFile)(process.execPath, [CLI, ...args.map(String)], options)).stdout;
}

const kernelscope = (...args) => kernelscopeWith({}, ...args);

/** Gives false if the adapter lacks one of the program's features. */
export async function recordProgram({ command }, trace, variables = {}) {
  try {
    await kernelscopeWith(variables, 'record', '-o', trace, '--', process.execPath, ...command);
    return true;
  } catch (error) {
    if (error.code === LACKS_FEATURE) return false;
    throw error;
  }
}

/** One line for each operation or case that differs, with its first example. */
export function differences(cases, recorded, replayed) {
  const found = new Map();
  let start = 0;
  for (const { label, words, allowed, describe } of cases) {
    for (let word = 0; word < words; word++) {
      const pair = [recorded[start + word], replayed[start + word]];
      const range = pair[0] === pair[1] ? null : allowed?.(word, pair[0]);
      const isInside = (bits) => floatOf(bits) >= range[0] && floatOf(bits) <= range[1];
      if (range === null || (range && pair.every(isInside))) continue;
      const [name, where] = describe?.(word) ?? [label, `word ${word}`];
      const [dawn, replay] = pair.map((bits) => (range ? floatOf(bits) : `0x${bits?.toString(16)}`));
      const text = `${name}, ${where}: Dawn ${dawn}, replay ${replay}${range ? `, allowed ${range.join(' to ')}` : ''}`;
      if (!found.has(name)) found.set(name, { text, count: 0 });
      found.get(name).count++;
    }
    start += words;
  }
  return Array.from(found.values(), ({ text, count }) => `${text} (${count} in all)`);
}

/** Replays a recording of the program, and gives the differences. */
export async function compareProgram({ cases }, trace, backend, options = []) {
  const { run } = JSON.parse(await kernelscope('replay', trace, '--backend', backend, ...options, '--json'));
  const results = async (id) =>
    JSON.parse(await kernelscope('dump', trace, '--buffer', 'results', '--as', 'u32', '--run', id, '--json')).values;
  return differences(cases(), await results(1), await results(run));
}

if (process.argv[1] === import.meta.filename) {
  const end = process.argv.includes('--') ? process.argv.indexOf('--') : Infinity;
  const [backend = 'cpu', ...names] = process.argv.slice(2, end);
  const folder = mkdtempSync(join(tmpdir(), 'kernelscope-corpus-'));
  try {
    for (const program of names.length > 0 ? names.map(programNamed) : CORPUS) {
      const trace = join(folder, `${program.name}.ktrace`);
      if (!(await recordProgram(program, trace))) {
        console.log(`${program.name}: skipped, as it needs ${program.features.join(' and ')}`);
        continue;
      }
      const found = await compareProgram(program, trace, backend, process.argv.slice(end + 1));
      console.log([`${program.name}: ${found.length > 0 ? 'differs' : 'agrees'}`, ...found].join('\n  '));
      if (found.length > 0) process.exitCode = 1;
    }
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
