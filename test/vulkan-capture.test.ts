import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { packageRoot } from '../main/host/paths.ts';
import { json } from './support.ts';
import { canRunVulkan, disguised, recordVulkan, runVulkan, validated } from './vulkan-support.ts';

const PRINTED = `constants: 1125,1146,1167,1188
descriptors: 67,73,79,85
arrays: 2,4,6,8
late: 21,23,25,27
transfers: 65538,65542,65544,8
resubmitted: 30,4,8,12
simultaneous: 107,115,123,131
events: 3,7,11,15
timeline: 0,71,4,6
two queues: 1,4,7,10
thread 0: 20,41,62,83
thread 1: 1020,1041,1062,1083
part: 65,67,69,71
around: 67,71,75,79
addresses: 10,11,12,13
images: 501,503,502,504
${['coherent', 'incoherent', 'small and slow', 'large and slow']
  .map((label) => `${label}: 1,3,5,7\n${label}: 2,5,8,11\n${label}: 3,7,93,15`)
  .join('\n')}
remapped: 7,7
remapped: 8,44
`;

const launchesOf = (recorded, kernel) =>
  recorded
    .query(`SELECT launch FROM launches WHERE run = 1 AND kernel || ' ' LIKE ? || ' %'`, kernel)
    .map((row) => row.launch);

const words = async (recorded, buffer, ...flags) =>
  (await recorded.values(buffer, '--as', 'u32', '--count', 4, ...flags)).slice(0, 4);

/** The first word of a buffer after each launch of a kernel. */
async function history(recorded, kernel, buffer = kernel) {
  const values = [];
  for (const launch of launchesOf(recorded, kernel)) values.push((await words(recorded, buffer, '--after', launch))[0]);
  return values;
}

/** With each object as its label. */
function commands(recorded, where = '1') {
  const labels = new Map(recorded.query('SELECT id, label FROM objects').map(({ id, label }) => [id, label]));
  const rows = recorded.query(`SELECT submit, operation FROM commands WHERE run = 1 AND ${where} ORDER BY position`);
  const labelled = (key, value) =>
    ['buffer', 'source', 'object', 'resource', 'kernel'].includes(key) ? (labels.get(value) ?? value) : value;
  return rows.map(({ submit, operation }) => ({ ...JSON.parse(operation, labelled), submit }));
}

const uploadsTo = (recorded, label) =>
  commands(recorded, "kind = 'upload'").flatMap(({ buffer, offset, size }) =>
    buffer === label ? [[offset, size]] : [],
  );

describe.skipIf(!canRunVulkan)('a Vulkan program that uses every feature', () => {
  let plain, full, light, discrete, discreteLight;
  beforeAll(async () => {
    [plain, full, light, discrete, discreteLight] = await Promise.all([
      runVulkan('features'),
      recordVulkan('features', [], [], validated()),
      recordVulkan('features', [], ['--light'], validated()),
      recordVulkan('features', [], [], disguised()),
      recordVulkan('features', [], ['--light'], disguised()),
    ]);
  });

  test('prints the same however it is recorded, and the validation layer below ours adds nothing', () => {
    for (const { stdout, stderr, status } of [plain, full, light, discrete, discreteLight]) {
      expect(stdout).toBe(PRINTED);
      expect(status, stderr).toBe(0);
    }
  });

  test('is recorded whole, with a time and an output for each launch unless light', async () => {
    const whole = { api: 'vulkan', complete: true, launches: 86, unsubmitted: 0 };
    for (const recorded of [full, discrete])
      expect(await recorded.run()).toMatchObject({ ...whole, withoutContents: 0, withoutTime: 0 });
    for (const recorded of [light, discreteLight])
      expect(await recorded.run()).toMatchObject({ ...whole, withoutContents: 85, withoutTime: 86 });
    expect(
      full.query('SELECT count(*) AS n FROM launches JOIN submits ON number = submit WHERE start_ns < time_ns'),
    ).toEqual([{ n: 0 }]);
    const [device] = (await full.run()).devices;
    expect(device.adapter).toMatchObject({ software: true, subgroupSizes: [8, 8] });
    expect(device.features).toEqual(expect.arrayContaining(['timelineSemaphore', 'VK_KHR_push_descriptor']));
  });

  test('has what the host could read at the end, in both modes', async () => {
    const last = Object.fromEntries(
      PRINTED.trim()
        .split('\n')
        .map((line) => line.split(': ')),
    );
    delete last.part;
    last.remapped = '9,11,13,45';
    for (const recorded of [light, discrete, discreteLight])
      for (const [label, values] of Object.entries(last))
        expect((await words(recorded, label)).join(), label).toBe(values);
  });

  test.each([
    ['constants', [115, 1125]],
    ['descriptors', [1, 2, 2, 3, 67]],
    ['arrays', [2]],
    ['late', [21]],
    ['resubmitted', [0, 10, 30]],
    ['simultaneous', [1, 2, 3, 4, 5, 6, 107]],
    ['addresses', [10]],
    ['large and slow', [1, 2, 3]],
  ])('has each output of %s', async (scene, values) => {
    expect(await history(discrete, scene)).toEqual(values);
  });

  test('has constants, labels, dynamic offsets and indirect grids', async () => {
    const [first, second] = await Promise.all([0, 1].map((launch) => full.launch(launch)));
    expect(first).toMatchObject({ overrides: { 7: 10 }, debugGroups: ['first half'], workgroupSize: [4, 1, 1] });
    expect(second.debugGroups).toEqual([]);
    expect(commands(full, 'launch = 1')[0].immediates).toEqual([[0, [232, 3, 0, 0, 0, 0, 0, 0]]]);
    const { bindings } = await full.launch(launchesOf(full, 'descriptors').at(-1));
    expect(bindings[0]).toMatchObject({ resource: { label: 'wide' }, range: { offset: 256, size: 16 } });
    const [indirect] = launchesOf(full, 'transfers');
    expect((await full.launch(indirect)).indirect).toMatchObject({ buffer: { label: 'grid' }, grid: [2, 1, 1] });
    expect(await words(light, 'work', '--before', indirect)).toEqual([65537, 65537, 65537, 65537]);
  });

  test('has the line of each launch, through the helper that made it', async () => {
    const lineOf = (file, text) =>
      readFileSync(join(packageRoot, 'test/vulkan', file), 'utf8')
        .split('\n')
        .findIndex((line) => line.includes(text)) + 1;
    for (const [launch, text] of ['set_of(scaled, counting, target), 5)', 'NULL, 1000)'].entries()) {
      const { stack } = (await light.launch(launch)).site;
      expect(stack.slice(0, 2)).toMatchObject([
        { function: 'launch', file: expect.stringMatching(/helper\.h$/), line: lineOf('helper.h', 'vkCmdDispatch(') },
        { function: 'constants', file: expect.stringMatching(/features\.c$/), line: lineOf('features.c', text) },
      ]);
      expect(stack.at(-1).function).toBe('main');
    }
  });

  test("has the program's barriers and events as they were, and none of the layer's", async () => {
    const [first, , last] = launchesOf(full, 'events');
    const between = `position BETWEEN (SELECT position FROM launches WHERE launch = ${first}) AND (SELECT position FROM launches WHERE launch = ${last})`;
    const [, set, awaited, , barrier] = commands(full, between);
    const dependencies = [
      {
        source: { stages: ['compute'], accesses: ['storage-write'] },
        destination: {
          stages: ['compute'],
          accesses: ['uniform-read', 'sampled-read', 'storage-read', 'storage-write'],
        },
        limit: { resource: 'events', range: { offset: 0, size: 16 } },
      },
    ];
    expect(set).toMatchObject({ kind: 'signal', value: 1, stages: ['compute'] });
    expect(awaited).toMatchObject({ kind: 'barrier', dependencies, since: [{ value: 1 }] });
    expect(barrier).toMatchObject({ dependencies, native: { pBufferMemoryBarriers: [{ srcStageMask: 0x800 }] } });
    expect((await full.run()).barriers).toBe((await light.run()).barriers);
  });

  test('places a submit after the signal that it awaits, and after what the host wrote before that', () => {
    const isOfScene = ({ buffer, object, kernel }) =>
      buffer === 'after submit' || object === 'counter' || kernel === 'timeline';
    expect(commands(full).filter(isOfScene)).toMatchObject([
      { kind: 'upload', size: 16 },
      { kind: 'upload', offset: 4, size: 4 },
      { kind: 'signal', value: 1, submit: null },
      { kind: 'await', value: 1 },
      { kind: 'launch' },
      { kind: 'signal', value: 3 },
    ]);
  });

  test('has a polled fence as one wait, and each queue', () => {
    expect(full.query("SELECT count(*) AS n FROM calls WHERE name = 'vkGetFenceStatus'")).toEqual([{ n: 3 }]);
    expect(discrete.query('SELECT count(DISTINCT queue) AS n FROM submits')).toEqual([{ n: 2 }]);
  });

  test("tells the host's writes from the GPU's, in every kind of memory", () => {
    for (const recorded of [full, light, discrete, discreteLight]) {
      for (const label of ['coherent', 'incoherent', 'small and slow'])
        expect(uploadsTo(recorded, label), label).toEqual([
          [0, 16],
          [8, 4],
        ]);
      expect(uploadsTo(recorded, 'large and slow')).toEqual([
        [0, 2_400_000],
        [8, 4],
      ]);
      expect(uploadsTo(recorded, 'remapped')).toEqual([
        [12, 4],
        [12, 4],
      ]);
      expect(uploadsTo(recorded, 'thread 1')).toEqual([[0, 16]]);
    }
  });

  test('has one resource for buffers that share bytes', async () => {
    const targets = await Promise.all(
      launchesOf(full, 'shared').map(async (launch) => (await full.launch(launch)).bindings[1]),
    );
    expect(targets.map(({ resource, range }) => [resource.label, range.offset])).toEqual([
      ['whole', 256],
      ['reborn', 0],
      ['around', 0],
    ]);
    expect(await words(light, 'around', '--before', launchesOf(light, 'shared')[2])).toEqual([66, 69, 72, 75]);
  });

  test('has what a new buffer held, as bytes that nothing wrote', async () => {
    const [launch] = launchesOf(discrete, 'leftovers');
    expect(await words(discrete, 'leftovers', '--before', launch)).toEqual([33, 33, 33, 33]);
    expect(commands(discrete, "operation ->> 'isLeftover'")).toMatchObject([{ buffer: 'leftovers', size: 32 }]);
  });

  test('replays on the cpu backend, and raises no alarm', async () => {
    for (const { trace } of [discrete, light])
      expect(await json('replay', trace, '--backend', 'cpu')).toMatchObject({ matchesRecording: true });
    const { findings } = await json('check', discrete.trace);
    expect(findings.filter(({ severity }) => severity !== 'note')).toEqual([]);
  });
});

describe.skipIf(!canRunVulkan)('seeded Vulkan commands', () => {
  test('give the same unrecorded, recorded and replayed', async () => {
    const seeds = [1, 2, 3, 4, 5, 6];
    const [plain, ...recordings] = await Promise.all([
      runVulkan('seeded', seeds),
      recordVulkan('seeded', seeds, [], validated()),
      recordVulkan('seeded', seeds, [], disguised()),
      recordVulkan('seeded', seeds, ['--light'], disguised()),
    ]);
    const lines = plain.stdout.trim().split('\n');
    expect(lines).toHaveLength(3 * seeds.length);
    for (const recorded of recordings) {
      expect(recorded.stdout).toBe(plain.stdout);
      for (const [label, values] of lines.map((line) => line.split(': ')))
        expect((await recorded.values(label, '--as', 'u32')).join(), label).toBe(values);
      expect(await json('replay', recorded.trace, '--backend', 'cpu')).toMatchObject({ matchesRecording: true });
    }
  });
});

describe.skipIf(!canRunVulkan)('drawing under Vulkan', () => {
  test('runs untouched, and has its passes and frames on the timeline', async () => {
    const recorded = await recordVulkan('drawing', [], [], validated());
    expect(recorded.stdout).toBe(`target: 2,5,8,11\npixels: ${Array(4).fill(0xffff00ff)}\n`);
    expect(await recorded.run()).toMatchObject({ complete: true, launches: 2, frames: 2 });
    expect(commands(recorded, "kind = 'render'")).toMatchObject(
      Array(2).fill({ uses: [{ resource: 'swapchain', access: 'read-write' }] }),
    );
    expect(await words(recorded, 'pixels')).toEqual(Array(4).fill(0xffff00ff));
  });
});
