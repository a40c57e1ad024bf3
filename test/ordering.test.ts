import { describe, expect, test } from 'vitest';
import { findSuspects } from '../main/analysis/ordering/suspects.ts';
import { launchDetails } from '../main/engine/queries/launches.ts';
import { perfettoText } from '../main/formats/perfetto.ts';
import { getTimeline } from '../main/trace/timeline.ts';
import { times } from './corpus/seeded.mjs';
import { awaits, barrier, barriersOf, check, COMPUTE, copy, dependency, hostWrite, launch } from './ordered-runs.ts';
import { EVENT, FENCE, on, runOf, scope, SEMAPHORE, SIDE, signal, update, wait, X, Y } from './ordered-runs.ts';

const [WRITE, READ] = [launch('write', X, 0, 4), launch('read', X, 0, 4)];
const [WRITTEN, SEEN] = [scope('compute', 'storage-write'), scope('compute', 'storage-read')];
const EXECUTION = barrier(dependency(scope('compute'), scope('compute')));
const limited = (resource, offset, size) => barrier(dependency(WRITTEN, SEEN, { resource, range: { offset, size } }));
const HALF = { ...COMPUTE, since: [{ object: EVENT, value: 1 }] };
const FROM_GRID = launch('read', Y, 0, 0, { indirect: { buffer: X, offset: 0 } });
const GRID = launch('write', X, 0, 3, { value: 1 });

describe('missing-barrier', () => {
  test.for([
    ['a barrier', [WRITE, COMPUTE, READ]],
    ['slices of one binding', [launch('bump', X, 0, 4), launch('bump', X, 4, 4)]],
    ['interleaved words', [launch('bump', X, 0, 8, { stride: 2 }), launch('bump', X, 1, 8, { stride: 2 })]],
    ['two atomic updates', [launch('count', X), launch('count', X)]],
    ['the same value twice', times(2, () => launch('write', X, 0, 4, { value: 7 }))],
    ['a transfer that changes nothing', [hostWrite(X, 0, 5), READ, update(X, 0, 5)]],
    ['a write after a read, with execution order alone', [READ, EXECUTION, WRITE]],
    [
      'a chain through another stage',
      [WRITE, barrier(dependency(WRITTEN, scope('copy'))), barrier(dependency(scope('copy'), SEEN)), READ],
    ],
    ['two ranges that cover it', [WRITE, limited(X, 0, 8), limited(X, 8, 8), READ]],
    ['an event', [WRITE, signal(EVENT, 1, ['compute']), HALF, READ]],
    ['a semaphore', [WRITE, signal(SEMAPHORE, 3), ...on(SIDE, awaits(SEMAPHORE, 2, ['compute']), READ)]],
    [
      'a wait for a fence',
      [WRITE, signal(FENCE, 1), wait({ signals: [{ object: FENCE, value: 1 }] }), ...on(SIDE, READ)],
    ],
    ["the host's write before a submit", [hostWrite(X, 0, 1), READ]],
    [
      "the host's read after a wait",
      [WRITE, wait(), { kind: 'readback', isHost: true, buffer: X, offset: 0, size: 16 }],
    ],
    [
      'a barrier to the indirect stage',
      [GRID, barrier(dependency(WRITTEN, scope('indirect', 'indirect-read'))), FROM_GRID],
    ],
  ])('none with %s', async ([, steps]) => {
    expect(await check(steps)).toMatchObject({ findings: [], unchecked: [] });
  });

  test.for([
    [
      'execution order alone',
      [WRITE, EXECUTION, READ],
      'read-after-write',
      'it is compute → compute. They need one from compute with storage-write to compute with storage-read.',
    ],
    ['a write after a read', [READ, WRITE], 'write-after-read', 'Add one from compute to compute.'],
    ['two writes', [WRITE, WRITE], 'write-after-write', 'to compute with storage-write.'],
    [
      'a store of the old value, and then a change',
      [launch('write', X, 0, 1, { value: 0 }), launch('count', X)],
      'read-after-write',
      'atomically updates',
    ],
    [
      'the wrong stage',
      [update(X, 0, 9), COMPUTE, launch('count', X)],
      'read-after-write',
      'from clear with transfer-write to compute with storage-read | storage-write.',
    ],
    ['the wrong buffer', [WRITE, limited(Y, 0, 16), READ], 'read-after-write', 'on 16 bytes from byte 0 of y'],
    ['too short a range', [WRITE, limited(X, 0, 12), READ], 'read-after-write', 'bytes 12 to 15 of x'],
    [
      'an event that was set too early',
      [signal(EVENT, 1, ['compute']), WRITE, HALF, READ],
      'read-after-write',
      'for the work before its event',
    ],
    [
      'a barrier across queues',
      [WRITE, COMPUTE, ...on(SIDE, COMPUTE, READ)],
      'read-after-write',
      'the queues main and side',
    ],
    [
      'a semaphore at another stage',
      [WRITE, signal(SEMAPHORE, 1), ...on(SIDE, awaits(SEMAPHORE, 1, ['copy']), READ)],
      'read-after-write',
      'wait for it at compute',
    ],
    ['an indirect grid', [GRID, COMPUTE, FROM_GRID], 'read-after-write', 'to indirect with indirect-read'],
    ['a copy of the output', [WRITE, COMPUTE, copy(X, Y, 0, 8)], 'read-after-write', 'to copy with transfer-read'],
  ])('one with %s', async ([, steps, hazard, text]) => {
    expect((await check(steps)).findings).toMatchObject([
      {
        kind: 'missing-barrier',
        severity: 'error',
        buffer: 'x',
        count: 1,
        unordered: [{ hazard }],
        message: expect.stringContaining(text),
      },
    ]);
  });

  test('names both commands, the bytes, both lines and the barrier', async () => {
    const [finding] = (await check([launch('write', X, 0, 8), launch('bump', X, 7, 4)])).findings;
    expect(finding.message).toBe(
      'Launch 1 (bump) reads bytes 28 to 31 of x at line 5 (`data[i] += 1u;`), which launch 0 (write) writes at line 5 (`data[i] = at.z;`). ' +
        'No barrier lies between them. Add one from compute with storage-write to compute with storage-read | storage-write.',
    );
    expect(finding).toMatchObject({
      launch: 1,
      variable: 'data',
      element: { offset: 28, size: 4 },
      locations: [{ line: 5 }],
    });
    expect(finding.sites.map(({ role, site }) => `${role} ${site.frame.line}`)).toEqual([
      'then read at 1',
      'first written at 0',
    ]);
  });

  test('one barrier that is missing is one finding, however many commands it would order', async () => {
    const steps = [WRITE, launch('write', Y), READ, launch('bump', Y), launch('count', X, 8)];
    expect((await check(steps)).findings).toMatchObject([{ launch: 2, count: 1 }]);
  });

  test('a launch that cannot be run is unchecked, and no finding', async () => {
    const report = await check([launch('spin', X, 9), READ]);
    expect(report).toMatchObject({ findings: [], passed: null, unchecked: [{ launch: 0 }, { launch: 1 }] });
    expect(report.remarks).toEqual([
      expect.stringMatching(/^Nothing orders launch 1 \(read\) after launch 0 \(spin\)\. .* was not checked/),
    ]);
  });

  test('only the launches of suspect pairs are suspects', () => {
    const steps = [WRITE, COMPUTE, launch('write', Y), READ, launch('write', X, 9), COMPUTE, READ];
    expect([...findSuspects(runOf(steps), 1)].sort()).toEqual([3, 4]);
  });
});

describe('the host', () => {
  test('a write to bytes that a submit reads lacks a wait, once for all the kernels that it catches', async () => {
    const round = (kernel, value) => [launch(kernel, X), COMPUTE, { ...hostWrite(X, 0, value), line: 99 }];
    const { findings } = await check([...round('read', 5), ...round('bump', 9)]);
    expect(findings).toMatchObject([
      { kind: 'missing-wait', severity: 'error', count: 2, launch: 0, element: { offset: 0, size: 4 } },
    ]);
    expect(findings[0].message).toMatch(/^The host writes bytes 0 to 3 of x, which launch 0 \(read\) reads at line 5/);
  });

  test.for([
    ['other bytes of the binding', [READ, hostWrite(X, 4, 1)]],
    ['a span that changes only other bytes', [READ, hostWrite(X, 0, 0, 0, 0, 0, 1)]],
    ['a wait', [READ, wait(), hostWrite(X, 0, 1)]],
  ])('no wait is missing with %s', async ([, steps]) => {
    expect((await check(steps)).findings).toEqual([]);
  });

  test('a wait for an earlier fence is not enough', async () => {
    const steps = [signal(FENCE, 1), READ, wait({ signals: [{ object: FENCE, value: 1 }] }), hostWrite(X, 0, 1)];
    expect((await check(steps)).findings).toMatchObject([{ kind: 'missing-wait' }]);
  });

  test('arguments written while encoding are overwritten, and updates inside the submit are not', async () => {
    const reads = [
      { ...READ, call: 1 },
      { ...READ, call: 3 },
    ];
    const one = (write) => [
      { ...write(X, 0, 1), call: 0 },
      { ...write(X, 0, 2), call: 2 },
    ];
    const [shared] = (await check([...one(hostWrite), ...reads])).findings;
    expect(shared).toMatchObject({
      severity: 'error',
      message: expect.stringContaining('push constants, or submit and wait'),
    });
    expect((await check([...one(hostWrite), reads[0]])).findings).toMatchObject([{ severity: 'note' }]);
    const all = scope('clear compute', 'transfer-write storage-read');
    const [first, second] = one(update);
    const apart = barrier(dependency(all, all));
    expect((await check([first, { ...apart, call: 8 }, second, { ...apart, call: 9 }, ...reads])).findings).toEqual([]);
  });
});

describe('recorded barriers', () => {
  const rowsOf = async (steps, options?) =>
    (await barriersOf(steps, options)).recorded.map(({ site, count, needed, removable, tooWide }) => [
      site.frame.line,
      count,
      needed,
      removable,
      tooWide,
    ]);

  test('those of one call site are told apart by the bytes', async () => {
    const after = { ...COMPUTE, line: 50 };
    const steps = [0, 1, 2, 2, 3].flatMap((word) => [launch('bump', X, word), after]);
    expect(await rowsOf(steps)).toEqual([
      [50, 4, false, true, false],
      [50, 1, true, false, false],
    ]);
  });

  test('of two in a row neither is needed, and one can go', async () => {
    expect(await rowsOf([WRITE, COMPUTE, COMPUTE, READ])).toEqual([
      [1, 1, false, true, false],
      [2, 1, false, false, false],
    ]);
  });

  test('one that is submitted twice is needed if either time is', async () => {
    const again = { ...COMPUTE, call: 50, line: 50 };
    expect(await rowsOf([again, WRITE, again, READ])).toEqual([[50, 2, true, false, false]]);
  });

  test('one that names stages that nothing relies on is too wide', async () => {
    const all = scope('indirect compute copy clear', 'storage-read storage-write transfer-read transfer-write');
    const { recorded } = await barriersOf([WRITE, barrier(dependency(all, all)), READ]);
    expect(recorded).toMatchObject([{ needed: true, tooWide: true, enough: { source: WRITTEN, destination: SEEN } }]);
  });

  test('one to the host is needed for what is read back', async () => {
    const toHost = barrier(dependency(WRITTEN, scope('host', 'host-read')));
    const readback = { kind: 'readback', isHost: true, buffer: X, offset: 0, size: 16 };
    expect(await rowsOf([WRITE, toHost, wait(), readback])).toEqual([[1, 1, true, false, false]]);
  });

  test.for([
    ['a launch was not run', [launch('spin', X, 9), COMPUTE, READ], {}],
    ['the recording is incomplete', [WRITE, COMPUTE], { isComplete: false }],
    ['it fails to order what it was meant to', [update(X, 0, 1), COMPUTE, READ], {}],
  ])('the verdict is unknown if %s', async ([, steps, options]) => {
    expect(await barriersOf(steps, options)).toMatchObject({
      conclusive: false,
      recorded: [{ needed: null, removable: null, tooWide: null }],
    });
  });
});

test('the timeline, the inspector and the export show the recorded synchronization of each queue', async () => {
  const steps = [
    WRITE,
    limited(X, 0, 16),
    READ,
    signal(SEMAPHORE, 1),
    ...on(SIDE, awaits(SEMAPHORE, 1, ['copy']), WRITE),
  ];
  const { findings } = await check(steps);
  const catalog = runOf(steps);
  const { queues } = getTimeline(catalog, { run: 1, fromNs: 0, toNs: 10, buckets: 100 });
  expect(
    queues.map(({ queue, launches, barriers }) => [
      queue.label,
      launches.map(({ launch }) => launch),
      barriers.map(({ label }) => label),
    ]),
  ).toEqual([
    ['main', [0, 1], ['compute → compute', 'Signal of done, value 1']],
    ['side', [2], ['Wait for done, value 1']],
  ]);
  expect(launchDetails(catalog, 1, 1)).toMatchObject({
    barriers: [],
    submit: { queue: { label: 'main' } },
    synchronization: {
      commands: [{ dependencies: [{ source: WRITTEN, resource: { label: 'x' }, range: { size: 16 } }] }],
    },
  });
  const { traceEvents } = JSON.parse([...perfettoText(catalog, 1, findings)].join(''));
  const track = ({ tid }) => traceEvents.find((event) => event.tid === tid).args.name;
  expect(
    traceEvents.filter(({ ph, cat }) => ph === 'i' && cat !== 'launch').map((event) => [track(event), event.name]),
  ).toEqual([
    ['Barriers on queue main #2', 'compute → compute'],
    ['Signals on queue main #2', 'signal of done'],
    ['Signals on queue side #3', 'wait for done'],
    ['Hazards', 'missing-barrier'],
  ]);
});
