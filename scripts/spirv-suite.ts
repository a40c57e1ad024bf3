/** Compiles every SPIR-V module that some files hold, such as a library: `npm run suite:spirv -- FILE... [--every N]`. */
import { readFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { ShaderError, UnsupportedError } from '../main/ir/error.ts';
import { lowerKernel } from '../main/ir/lowered/lower.ts';
import { findAccesses } from '../main/ir/static/accesses.ts';
import { spirv } from '../main/languages/spirv/language.ts';
import { compileForCpu } from '../main/simulator/codegen/compile.ts';
import { formatCount } from '../shared/format.ts';

const MAGIC = Buffer.from([0x03, 0x02, 0x23, 0x07]);
const HEADER_BYTES = 20;
const [OP_LINE, OP_FUNCTION, OP_FUNCTION_END] = [8, 54, 56];
const ENTRY = { entryPoint: null, overrides: {} };

/** Nothing states a module's length, so it is taken to end with the last of its functions. */
function* modulesIn(file: Buffer): Generator<Buffer> {
  for (let start = 0; (start = file.indexOf(MAGIC, start)) >= 0;) {
    let [at, end] = [start + HEADER_BYTES, 0];
    while (at + 4 <= file.length) {
      const [opcode, words] = [file.readUInt16LE(at), file.readUInt16LE(at + 2)];
      if (words === 0 || (at === end && opcode !== OP_FUNCTION && opcode !== OP_LINE)) break;
      at += 4 * words;
      if (opcode === OP_FUNCTION_END) end = at;
    }
    if (end > 0) yield file.subarray(start, end);
    start = Math.max(end, start + MAGIC.length);
  }
}

const { values, positionals } = parseArgs({ allowPositionals: true, options: { every: { type: 'string' } } });
if (positionals.length === 0) throw new Error('Usage: npm run suite:spirv -- FILE... [--every N]');
const modules = positionals
  .flatMap((file) => [...modulesIn(readFileSync(file))])
  .filter((_, i) => i % Number(values.every ?? 1) === 0);

const outcomes = new Map<string, number>();
const times = new Map<string, number[]>();

/** In the processor's time, which other programs disturb less than the clock's. */
function timed<T>(stage: string, work: () => T): T {
  const before = process.cpuUsage();
  const result = work();
  const { user, system } = process.cpuUsage(before);
  times.set(stage, [...(times.get(stage) ?? []), (user + system) / 1000]);
  return result;
}

function outcomeOf(code: Buffer): string {
  let stage = 'reflect';
  try {
    timed('read, list and reflect', () => spirv.reflect(code, ENTRY));
    stage = 'compile';
    const kernel = timed('compile to the IR', () => spirv.compile(code, ENTRY));
    const program = timed('lower', () => lowerKernel(kernel));
    timed('find accesses', () => findAccesses(kernel));
    timed('generate JavaScript', () => compileForCpu(program, {}));
    return 'compiled';
  } catch (error) {
    if (!(error instanceof ShaderError)) throw error;
    if (error instanceof UnsupportedError && stage === 'compile') return `reflected, but ${error.reason}`;
    process.exitCode = 1;
    return `failed: ${error.reason}`;
  }
}

for (const code of modules) {
  const outcome = outcomeOf(code);
  outcomes.set(outcome, (outcomes.get(outcome) ?? 0) + 1);
}
console.log(`${formatCount(modules.length)} modules, with their specialization constants at their defaults:`);
for (const [outcome, count] of [...outcomes].sort(([, a], [, b]) => b - a))
  console.log(`${formatCount(count).padStart(7)} ${outcome}`);
for (const [stage, each] of times) {
  const sorted = each.toSorted((a, b) => a - b);
  const [median, most] = [sorted[sorted.length >> 1], sorted.at(-1)].map((ms) => ms?.toFixed(1));
  const seconds = (each.reduce((sum, ms) => sum + ms) / 1000).toFixed(1);
  console.log(`${stage}: ${seconds} s in all, median ${median} ms, most ${most} ms`);
}
