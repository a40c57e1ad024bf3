import { describe, expect, test } from 'vitest';
import { racesIn } from '../main/analysis/execution/race-detector.ts';
import { bytesIn, Trial } from '../main/analysis/execution/trial.ts';
import { compileKernel } from '../main/languages/wgsl/compile.ts';
import { f16ToBits, roundToF16 } from '../main/ir/float-functions.ts';
import { lowerKernel } from '../main/ir/lowered/lower.ts';
import { SCALAR_SIZES, scalarType } from '../shared/data-type.ts';
import { READ_SCALAR, viewOf } from '../shared/scalars.ts';
import * as ir from './ir-kernels.ts';

const { at, barrier, binary, constant, load, store, thread, U32 } = ir;
const bytesOf = (array) => new Uint8Array(array.buffer, array.byteOffset, array.byteLength);

function trialOf(kernel, given = {}, workgroups = 1) {
  const program = lowerKernel(kernel);
  const buffers = program.memories.filter(({ space }) => space === 'storage');
  const bound = new Map(buffers.map(({ id, variable }) => [id, bytesOf(given[variable.name] ?? new Uint8Array(1024))]));
  const limits = { subgroupSize: 4, workLimit: 1e7, budget: 1e9, tick() {} };
  return new Trial({ program, grid: [workgroups, 1, 1], bound }, limits);
}

function outputs(trial, count) {
  const run = trial.run();
  return Object.fromEntries(
    trial.written.map((memory) => {
      const { element, stride } = memory.type;
      const view = viewOf(bytesIn(run, memory));
      return [
        memory.variable.name,
        Array.from({ length: count }, (_, i) => READ_SCALAR[element.scalar](view, i * stride)),
      ];
    }),
  );
}

const raced = (trial) => racesIn(trial, {}).map(({ accesses }) => accesses.map(({ site }) => site.name).join());

describe('scalars', () => {
  const bitsOf = (scalar) => 8 * SCALAR_SIZES[scalar];
  const wrap = (scalar, x) => {
    const wrapped = (scalar[0] === 'i' ? BigInt.asIntN : BigInt.asUintN)(bitsOf(scalar), x);
    return bitsOf(scalar) === 64 ? wrapped : Number(wrapped);
  };
  const ROUND = { f16: roundToF16, f32: Math.fround, f64: (x) => x };
  const paired = (values) => [0, 1].map((side) => values.flatMap((x) => values.map((y) => [x, y][side])));

  test.for(ir.SCALARS.filter((scalar) => scalar[0] !== 'f'))('%s wraps as exact arithmetic does', (scalar) => {
    const bits = BigInt(bitsOf(scalar));
    const top = 1n << (bits - 1n);
    const edges = [0n, 1n, 3n, 37n, top - 1n, top, top + 5n, -1n].map((x) => BigInt(wrap(scalar, x)));
    const [a, b] = paired(edges);
    const encode = (values) =>
      Uint8Array.from(values.flatMap((x) => [...bytesOf(BigInt64Array.of(x))].slice(0, SCALAR_SIZES[scalar])));
    const found = outputs(trialOf(ir.everyOperation(scalar).kernel, { a: encode(a), b: encode(b) }), ir.PAIRS);
    const exact = {
      '+': (x, y) => x + y,
      '-': (x, y) => x - y,
      '*': (x, y) => x * y,
      '/': (x, y) => (y ? x / y : x),
      '%': (x, y) => (y ? x % y : 0n),
      '&': (x, y) => x & y,
      '|': (x, y) => x | y,
      '^': (x, y) => x ^ y,
      '<<': (x, y) => x << (y & (bits - 1n)),
      '>>': (x, y) => x >> (y & (bits - 1n)),
      '<': (x, y) => BigInt(x < y),
      ...(bits >= 32n && { 'atomic +': (x, y) => x + y, 'atomic max': (x, y) => (x > y ? x : y) }),
    };
    for (const [name, compute] of Object.entries(exact))
      expect(found[name], name).toEqual(a.map((x, i) => wrap(scalar, compute(x, b[i]))));
    for (const to of ir.SCALARS)
      expect(found[`to ${to}`], to).toEqual(a.map((x) => (to in ROUND ? ROUND[to](Number(x)) : wrap(to, x))));
  });

  test.for(Object.keys(ROUND))('%s rounds each result, and saturates as an integer', (scalar) => {
    const round = ROUND[scalar];
    const [a, b] = paired([0.1, 1, -2.75, 3, 300.5, -200, 1e-3, 60000].map(round));
    const encode = (values) =>
      scalar === 'f16'
        ? Uint16Array.from(values, f16ToBits)
        : (scalar === 'f32' ? Float32Array : Float64Array).from(values);
    const found = outputs(trialOf(ir.everyOperation(scalar).kernel, { a: encode(a), b: encode(b) }), ir.PAIRS);
    expect(found['+']).toEqual(a.map((x, i) => round(x + b[i])));
    expect(found['*']).toEqual(a.map((x, i) => round(x * b[i])));
    expect(found['/']).toEqual(a.map((x, i) => round(x / b[i])));
    expect(found['atomic +']).toEqual(scalar === 'f16' ? undefined : found['+']);
    const ofEach = (name) => found[name].filter((_, i) => i % 8 === 0);
    expect(ofEach('to i8')).toEqual([0, 1, -2, 3, 127, -128, 0, 127]);
    expect(ofEach('to u64')).toEqual([0n, 1n, 0n, 3n, 300n, 0n, 0n, 60000n]);
  });
});

test('a stride is given, not derived', () => {
  const out = ir.buffer('out', scalarType('u16'), 6);
  const trial = trialOf(ir.kernelOf([out], 2, [store(at(out, thread()), constant(0x0707, scalarType('u16')))]));
  expect([...bytesIn(trial.run(), trial.written[0]).subarray(0, 9)]).toEqual([7, 7, 0, 0, 0, 0, 7, 7, 0]);
});

test('a break leaves the block of its label', () => {
  const out = ir.buffer('out', U32);
  const add = (amount) => store(at(out, thread()), binary('+', load(at(out, thread())), constant(amount)));
  const is = (value) => binary('==', thread(), constant(value), ir.BOOL);
  const inner = ir.block(2, ir.when(is(0), ir.leave(1)), ir.when(is(1), ir.leave(2)), add(1));
  const kernel = ir.kernelOf([out], 3, [ir.block(1, inner, add(10)), add(100)]);
  expect(outputs(trialOf(kernel), 3).out).toEqual([100, 110, 111]);
});

describe('barriers', () => {
  const tile = ir.variable('tile', { ...ir.buffer('', U32).type, count: 8, size: 32 }, 'workgroup');
  const out = ir.buffer('out', U32);
  /** Subgroups have four threads. */
  const racesAcross = (distance, ...between) => {
    const other = load(at(tile, binary('^', thread(), constant(distance))));
    const body = [store(at(tile, thread()), thread()), ...between, store(at(out, thread()), other)];
    return raced(trialOf(ir.kernelOf([tile, out], 8, body))).length > 0;
  };

  test('order only the spaces that they name', () => {
    expect(racesAcross(4, barrier('workgroup', ['workgroup']))).toBe(false);
    expect(racesAcross(4, barrier('workgroup', ['storage']))).toBe(true);
    expect(racesAcross(4, barrier('workgroup'))).toBe(true);
  });

  test('order only the threads that wait', () => {
    expect(racesAcross(1, barrier('subgroup', ['workgroup']))).toBe(false);
    expect(racesAcross(4, barrier('subgroup', ['workgroup']))).toBe(true);
    expect(racesAcross(1, barrier(null, ['workgroup']))).toBe(true);
  });

  test('take their order from a fence beside them', () => {
    expect(racesAcross(4, barrier(null, ['workgroup']), barrier('workgroup'))).toBe(false);
  });
});

describe("a language's rules", () => {
  test('say whether a component touches its vector', () => {
    const pairs = ir.buffer('pairs', { kind: 'vector', name: 'pair', element: U32, count: 2, size: 8, align: 8 });
    const under = (componentTouchesVector) =>
      ir.kernelOf([pairs], 2, [store(at(pairs, constant(0), thread()), thread())], { componentTouchesVector });
    expect([true, false].map((rule) => raced(trialOf(under(rule))))).toEqual([['pairs,pairs'], []]);
  });

  test('say what is zeroed', () => {
    const [count, out] = [ir.variable('count', U32, 'workgroup'), ir.buffer('out', U32)];
    const body = [
      store(at(count), binary('+', load(at(count)), constant(1))),
      store(at(out, thread()), load(at(count))),
    ];
    const under = (zeroed) => outputs(trialOf(ir.kernelOf([count, out], 1, body, { zeroed }), {}, 3), 1).out;
    expect([under(['workgroup']), under([])]).toEqual([[1], [3]]);
  });
});

describe('two variables over the same bytes', () => {
  const shift = (from, to) =>
    compileKernel(
      `@group(0) @binding(0) var<storage, read_write> a: array<u32>;
@group(0) @binding(1) var<storage, read_write> b: array<u32>;
@compute @workgroup_size(8) fn main(@builtin(local_invocation_index) i: u32) { ${to}[i + 1u] = ${from}[i]; }`,
      'main',
      {},
    );
  const words = () => Uint32Array.from({ length: 32 }, (_, i) => i + 1);

  test('race, and compute, as one variable does', () => {
    const shared = words();
    const [one, two] = [trialOf(shift('b', 'b'), { b: words() }), trialOf(shift('a', 'b'), { a: shared, b: shared })];
    expect([raced(one), raced(two)]).toEqual([['b,b'], ['a,b']]);
    expect(outputs(two, 9)).toEqual(outputs(one, 9));
  });

  test('race only where their ranges meet', () => {
    const racesAt = (start) => {
      const shared = words();
      return raced(trialOf(shift('a', 'b'), { a: shared.subarray(start), b: shared }));
    };
    expect([1, 4, 9].map(racesAt)).toEqual([[], ['a,b'], []]);
  });

  test('race by the byte when their types differ', () => {
    const [bytes, whole] = [ir.buffer('bytes', scalarType('u8')), ir.buffer('whole', U32)];
    const racesAt = (first) => {
      const shared = new Uint8Array(16);
      const own = store(at(bytes, binary('+', thread(), constant(first))), constant(1, scalarType('u8')));
      const last = ir.when(binary('==', thread(), constant(3), ir.BOOL), store(at(whole, constant(0)), constant(9)));
      return raced(trialOf(ir.kernelOf([bytes, whole], 4, [own, last]), { bytes: shared, whole: shared }));
    };
    expect([3, 4].map(racesAt)).toEqual([['bytes,whole'], []]);
  });
});
