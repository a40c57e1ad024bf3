// Seeded damage to what users bring. Each case ends in an answer or in a clear error.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { examplesFolder } from '../main/host/paths.ts';
import { bindTest } from '../main/formats/pipeline/bind.ts';
import { translate } from '../main/languages/hlsl/translate.ts';
import { parseTest } from '../main/formats/pipeline/test-file.ts';
import { compileForCpu } from '../main/simulator/codegen/compile.ts';
import { seeded } from '../main/simulator/random.ts';
import { findAccesses } from '../main/ir/static/accesses.ts';
import { compileKernel } from '../main/languages/wgsl/compile.ts';
import { ShaderError } from '../main/ir/error.ts';
import { lowerKernel } from '../main/ir/lowered/lower.ts';
import { reflectKernel } from '../main/languages/wgsl/reflect.ts';
import { UserError } from '../shared/errors.ts';
import { programNamed } from './corpus/index.mjs';
import { engine, example, kernelscope, query, record, write } from './support.ts';

/** DAMAGE_ROUNDS=20 tries twenty times as many seeds. */
const ROUNDS = Number(process.env.DAMAGE_ROUNDS ?? 1);
const seeds = (count) => Array.from({ length: count * ROUNDS }, (_, seed) => seed);

/** Counts the outcomes, and lists each failure that is not of the `Clear` class. */
async function outcomes(count, Clear, attempt) {
  const found = { accepted: 0, refused: 0, unclear: [] };
  for (const seed of seeds(count)) {
    try {
      await attempt(seeded(seed));
      found.accepted++;
    } catch (error) {
      if (error instanceof Clear) found.refused++;
      else found.unclear.push(`seed ${seed}: ${error.stack.split('\n', 3).join(' ')}`);
    }
  }
  return found;
}

const pick = (random, items) => items[random(items.length)];
const ODD_WORDS = ['0', '-1', '4294967295', '1e39', '0x', '""', '\0', 'é', '__proto__', '[', '{', '&', '*', '\n', '#'];

function mistyped(text, random) {
  const words = text.match(/\w+|\s+|./gs);
  for (let edits = 1 + random(2); edits > 0; edits--) {
    const at = random(words.length);
    const isLike = (word) => /^\w/.test(word) === /^\w/.test(words[at]);
    pick(random, [
      () => words.splice(at, 1),
      () => words.splice(at, 1 + random(20)),
      () => words.splice(at, 1, pick(random, ODD_WORDS)),
      () => words.splice(at, 0, pick(random, words)),
      () => words.splice(at, 1, pick(random, words.filter(isLike))),
      () => words.splice(at, 1, pick(random, words.filter(isLike))),
    ])();
  }
  return words.join('');
}

test('a mistyped shader compiles, or is refused at a line', async () => {
  const shaders = ['language', 'subgroups'].flatMap((name) =>
    programNamed(name)
      .cases()
      .map(({ code }) => code),
  );
  const small = shaders.filter((code) => code.length < 4000);
  const { accepted, refused, unclear } = await outcomes(2000, ShaderError, (random) => {
    const code = mistyped(pick(random, small), random);
    reflectKernel(code, undefined, {});
    const kernel = compileKernel(code, undefined, {});
    findAccesses(kernel);
    compileForCpu(lowerKernel(kernel), {});
  });
  expect(unclear).toEqual([]);
  expect(Math.min(accepted, refused)).toBeGreaterThan(50);
});

describe('a mistyped pipeline test', () => {
  const fixture = (name) => readFileSync(join(import.meta.dirname, 'fixtures', name), 'utf8');
  const texts = [
    fixture('halve.test'),
    fixture('histogram.test'),
    readFileSync(join(examplesFolder, 'rotate.test'), 'utf8'),
  ];

  test('is read, or refused by its cause', async () => {
    const { accepted, refused, unclear } = await outcomes(2000, UserError, (random) =>
      parseTest(mistyped(pick(random, texts), random)),
    );
    expect(unclear).toEqual([]);
    expect(Math.min(accepted, refused)).toBeGreaterThan(50);
  });

  test('compiles, or is refused by its cause', async () => {
    const { accepted, refused, unclear } = await outcomes(200, UserError, async (random) => {
      const parsed = parseTest(mistyped(pick(random, texts), random));
      bindTest(parsed, parsed.language === 'hlsl' ? await translate(parsed) : null);
    });
    expect(unclear).toEqual([]);
    expect(Math.min(accepted, refused)).toBeGreaterThan(5);
  });
});

describe('a damaged trace', () => {
  let whole, used, buffer;
  beforeAll(async () => {
    const { trace } = await record(example('prefix-sum'));
    whole = readFileSync(trace);
    // Most of a small trace is free space, where damage does nothing.
    used = [...whole.keys()].filter((at) => whole[at] !== 0);
    [{ id: buffer }] = query(trace, "SELECT id FROM objects WHERE label = 'values'");
  });

  function damaged(random) {
    const bytes = Buffer.from(whole);
    const sector = () => pick(random, used) & ~511;
    const at = sector();
    pick(random, [
      () => bytes.fill(0, at, at + 512),
      () =>
        bytes.set(
          Array.from({ length: 512 }, () => random(256)),
          at,
        ),
      () => whole.copy(bytes, sector(), at, at + 512),
      () => Array.from({ length: 1 + random(8) }, () => (bytes[pick(random, used)] ^= 1 << random(8))),
    ])();
    return write('.ktrace', bytes);
  }

  test('is shown, or called damaged', async () => {
    const { accepted, refused, unclear } = await outcomes(300, UserError, async (random) => {
      const trace = damaged(random);
      const run = { trace, run: 1 };
      await engine.call('openTrace', { path: trace });
      await engine.call('getTimeline', { ...run, fromNs: 0, toNs: 1e10, buckets: 100 });
      await engine.call('listBuffers', { trace, filter: '', start: 0, count: 100 });
      for (const { launch } of await engine.call('listLaunches', { ...run, start: 0, count: 100 }))
        await engine.call('getLaunch', { ...run, launch: Math.max(0, Math.trunc(launch) || 0) });
      const [left, right] = ['before', 'after'].map((at) => ({ run: 1, at, launch: 3 }));
      const diff = { trace, buffer, offset: 0, size: 4096, left, right, view: { as: 'hex' } };
      await engine.call('getDiffPage', { ...diff, start: 0, count: 100 });
      await engine.call('getDependencyGraph', { ...run, launch: 5, depth: 2, expanded: [] });
    });
    expect(unclear).toEqual([]);
    expect(Math.min(accepted, refused)).toBeGreaterThan(20);
  });

  test('is checked and replayed, or called damaged', async () => {
    const { refused, unclear } = await outcomes(24, UserError, async (random) => {
      const command = pick(random, [['check'], ['barriers'], ['replay'], ['compare', '--backend', 'cpu', '--sync']]);
      const { status, stderr } = await kernelscope([command[0], damaged(random), ...command.slice(1)]);
      if (status > 3 || /^\s+at /m.test(stderr)) throw new Error(`${command[0]} ended with ${status}: ${stderr}`);
      if (status === 2) throw new UserError(stderr);
    });
    expect(unclear).toEqual([]);
    expect(refused).toBeGreaterThan(3);
  });
});
