// Seeded runs, judged against a happens-before graph that is built pair by pair and byte by byte.
import { expect, test } from 'vitest';
import { seeded, times } from './corpus/seeded.mjs';
import {
  awaits,
  barrier,
  barriersOf,
  check,
  copy,
  dependency,
  DEVICE_STAGES,
  hostWrite,
  launch,
} from './ordered-runs.ts';
import { EVENT, MAIN, SEMAPHORE, SIDE, signal, update, wait, X, Y } from './ordered-runs.ts';

const SEEDS = Number(process.env.SEEDS ?? 60);
const WORDS = 2048;
/** Around the edge of a page. */
const BASE = 1020;
const ACCESSES = ['storage-read', 'storage-write', 'transfer-read', 'transfer-write'];

function randomSteps(seed) {
  const random = seeded(seed);
  const pick = (...items) => items[random(items.length)];
  const some = (items) => items.filter(() => random(5) > 0);
  const stages = () => pick(['compute'], ['compute'], DEVICE_STAGES, some(DEVICE_STAGES));
  const scope = () => ({ stages: stages(), accesses: pick(ACCESSES, ACCESSES, some(ACCESSES)) });
  const range = () => ({ offset: 4 * BASE + random(16), size: 1 + random(40) });
  const limit = () => pick(undefined, undefined, { resource: pick(X, Y), range: range() });
  const dependencies = () => times(1 + random(2), () => dependency(scope(), scope(), limit()));
  const queues = pick([MAIN], [MAIN], [MAIN, SIDE]);
  const counts = { [SEMAPHORE]: 0, [EVENT]: 0 };
  const point = (object) => ({ object, value: Math.max(1, counts[object] - random(2)) });
  const steps = [];
  for (let length = 6 + random(20); steps.length < length;) {
    const [buffer, first, queue] = [pick(X, Y), BASE + random(8), pick(...queues)];
    const value = 0x01010101 * (1 + steps.length);
    const work = () =>
      pick(
        ...['read', 'read', 'write', 'count'].map((name) =>
          launch(name, buffer, first, 1 + random(3), { stride: 1 + random(3) }),
        ),
        update(buffer, first, value),
      );
    const plain = () => barrier(...dependencies());
    const make = pick(
      ...[work, work, work, work, plain, plain, plain, plain],
      // Nothing else writes what it reads from or to, so it always changes the bytes.
      () => ({ ...copy(buffer, X + Y - buffer, 4 * first + random(4), 1 + random(6)), offset: 64 * steps.length }),
      () => signal(SEMAPHORE, ++counts[SEMAPHORE], stages()),
      () => counts[SEMAPHORE] && awaits(SEMAPHORE, point(SEMAPHORE).value, stages()),
      () => ({ ...signal(EVENT, ++counts[EVENT], stages()), queue: MAIN }),
      () => counts[EVENT] && { ...plain(), since: [point(EVENT)], queue: MAIN },
      () =>
        pick(
          wait({ queue }),
          counts[SEMAPHORE] && wait({ signals: [point(SEMAPHORE)] }),
          hostWrite(buffer, first, value),
        ),
    );
    const step = make();
    if (step) steps.push(step.isHost ? step : { queue, ...step });
  }
  return steps;
}

function accessesOf(step, position) {
  const { kind, buffer, queue } = step;
  const access = (stage, name, resource, bytes) => ({
    position,
    queue,
    stage,
    name,
    resource,
    bytes,
    isAtomic: step.kernel === 'count',
  });
  const span = (offset, size) => times(size, (i) => offset + i);
  if (kind === 'launch') {
    const bytes = times(step.count, (i) => span(4 * (step.first + step.stride * i), 4)).flat();
    return [access('compute', step.kernel === 'read' ? 'storage-read' : 'storage-write', buffer, bytes)];
  }
  if (kind === 'copy') return [access('copy', 'transfer-read', step.source, span(step.sourceOffset, step.size))];
  if (kind !== 'upload') return [];
  return [access(step.isHost ? 'host' : 'clear', 'transfer-write', buffer, span(step.offset, 4))];
}

const withEarlier = (stages) => [
  ...stages,
  ...(stages.includes('compute') || stages.includes('graphics') ? ['indirect'] : []),
  ...(['compute', 'copy', 'clear'].every((stage) => stages.includes(stage)) ? ['end'] : []),
];
const withLater = (stages) => [...stages, ...(stages.includes('indirect') ? ['compute', 'graphics'] : []), 'end'];

/** The pairs of accesses that share a byte which nothing orders. */
function hazardsIn(steps, atomicsAgree) {
  const accesses = steps.flatMap(accessesOf);
  const signalOf = ({ object, value }) =>
    steps.findIndex((step) => step.kind === 'signal' && step.object === object && step.value === value);
  const syncs = steps.flatMap((step, position) => {
    const { kind, queue } = step;
    if (kind === 'signal' && step.object === SEMAPHORE)
      return { position, queue, first: [...withEarlier(step.stages), 'signals'], second: ['signals'] };
    if (kind === 'await')
      return { position, queue, signal: signalOf(step), second: withLater(step.stages), isFull: true };
    if (kind === 'wait')
      return { position, waited: queue, signal: step.signals && signalOf(step.signals[0]), isFull: true, isHost: true };
    return (step.dependencies ?? []).map((each) => {
      const set = step.since && signalOf(step.since[0]);
      const first = withEarlier(each.source.stages).filter(
        (stage) => !step.since || withEarlier(steps[set].stages).includes(stage),
      );
      return { ...each, position, queue, before: set, first, second: withLater(each.destination.stages) };
    });
  });
  const isEdge = (a, b) => {
    if (a.position >= b.position) return false;
    if (a.isHost || a.stage === 'host') return true;
    if (b.signal !== undefined) return a.position === b.signal;
    if (b.isHost) return a.queue === b.waited;
    if (a.queue !== b.queue || (a.stage && b.stage)) return false;
    return (
      a.position < (b.before ?? b.position) &&
      (a.second ?? [a.stage]).some((stage) => (b.first ?? [b.stage]).includes(stage))
    );
  };
  const precedes = (a, b) => {
    const reached = [a];
    for (const sync of syncs) if (reached.some((node) => isEdge(node, sync))) reached.push(sync);
    return reached.some((node) => isEdge(node, b));
  };
  const names = (sync, side, { queue, stage, resource }, name, byte) =>
    sync.isFull ||
    (sync.queue === queue &&
      sync[side]?.stages.includes(stage) &&
      sync[side].accesses.includes(name) &&
      (!sync.limit ||
        (sync.limit.resource === resource &&
          byte >= sync.limit.range.offset &&
          byte < sync.limit.range.offset + sync.limit.range.size)));
  const isOrdered = (a, b, byte) => {
    if (a.name.endsWith('read') || a.stage === 'host') return precedes(a, b);
    const flushes = syncs.filter(
      (sync) => names(sync, 'source', a, a.name, byte) && (sync.isFull ? precedes(a, sync) : isEdge(a, sync)),
    );
    if (b.name.endsWith('write') && !b.isAtomic) return flushes.some((flush) => precedes(flush, b));
    const shows = syncs.filter(
      (sync) => names(sync, 'destination', b, b.isAtomic ? 'storage-read' : b.name, byte) && precedes(sync, b),
    );
    return flushes.some((flush) => shows.some((show) => show === flush || precedes(flush, show)));
  };
  return accesses.flatMap((b) =>
    accesses
      .filter((a) => a.position < b.position && a.resource === b.resource && /write/.test(a.name + b.name))
      .filter((a) => !(atomicsAgree && a.isAtomic && b.isAtomic))
      .filter((a) => a.bytes.some((byte) => b.bytes.includes(byte) && !isOrdered(a, b, byte)))
      .map((a) => [a.position, b.position]),
  );
}

const NOTHING = barrier();

/** Drops the later command of each hazard in turn. */
function withoutHazards(steps, atomicsAgree) {
  const [[, later] = []] = hazardsIn(steps, atomicsAgree);
  return later === undefined ? steps : withoutHazards(steps.with(later, { ...NOTHING, queue: MAIN }), atomicsAgree);
}

test('check reports the first hazard, only real ones, and none once they are gone', async () => {
  let faulty = 0;
  for (let seed = 1; seed <= SEEDS; seed++) {
    const steps = randomSteps(seed);
    const expected = hazardsIn(steps, true);
    const pairsIn = async (some) => {
      const { findings, unchecked } = await check(some, { words: WORDS });
      expect(unchecked).toEqual([]);
      return findings.flatMap(({ unordered }) =>
        unordered.map(({ earlier, later }) => [earlier.position, later.position]),
      );
    };
    const found = await pairsIn(steps);
    expect(expected, `seed ${seed}`).toEqual(expect.arrayContaining(found));
    expect(Math.min(...found.map(([, later]) => later)), `seed ${seed}`).toBe(expected[0]?.[1] ?? Infinity);
    if (expected.length === 0) continue;
    faulty++;
    expect(await pairsIn(withoutHazards(steps, true)), `seed ${seed}`).toEqual([]);
  }
  expect(faulty / SEEDS).toBeGreaterThan(0.2);
  expect(faulty / SEEDS).toBeLessThan(0.8);
});

test('a barrier is needed if a hazard appears without it, and following all the advice makes none', async () => {
  const seen = { needed: 0, removable: 0, tooWide: 0 };
  for (let seed = 1; seed <= SEEDS; seed++) {
    const steps = withoutHazards(randomSteps(seed), false);
    const advised = [...steps];
    for (const row of (await barriersOf(steps, { words: WORDS })).recorded) {
      const { position, needed, removable, enough } = row;
      const changed = (dependencies) => ({ ...steps[position], dependencies });
      expect(needed, `seed ${seed}, position ${position}`).toBe(
        hazardsIn(steps.with(position, changed([])), false).length > 0,
      );
      if (removable) advised[position] = changed([]);
      if (enough) advised[position] = changed(steps[position].dependencies.map((each) => ({ ...each, ...enough })));
      for (const key of Object.keys(seen)) seen[key] += Number(row[key]);
    }
    expect(hazardsIn(advised, false), `seed ${seed}`).toEqual([]);
  }
  expect(Math.min(...Object.values(seen))).toBeGreaterThan(SEEDS / 20);
});
