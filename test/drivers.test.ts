// The core under an API that it has never heard of, whose frames hold uploads and barriers.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { loadImporters } from '../main/engine/drivers.ts';
import { frameParts } from '../main/recording/frames.ts';
import { spoolNames, spoolSink } from '../main/recording/spool.ts';
import { writeRecording } from '../main/recording/write-recording.ts';
import { apiNamed } from '../main/trace/api.ts';
import { addObject } from '../main/trace/objects.ts';
import { addDevice } from '../main/trace/runs.ts';
import { NO_API } from '../shared/drivers.ts';
import { kernelscope, scratchFile } from './support.ts';

const [DEVICE, BUFFER] = [1, 2];

function toyApi(lacking) {
  return {
    ...apiNamed([], 'toy'),
    title: 'Toy',
    createImporter(builder) {
      const { trace } = builder.catalog;
      const add = (operation, submit = null) =>
        builder.addCommand({
          operation,
          device: DEVICE,
          submit,
          call: 0,
          site: null,
          status: 'ran',
          reason: null,
          startNs: 0,
        });
      const whole = { buffer: BUFFER, offset: 0, size: 4 };
      const write = ([event], bytes) => {
        if (event === 'start') {
          const adapter = {
            vendor: '',
            architecture: '',
            device: 'toy',
            description: '',
            software: true,
            subgroupSizes: [4, 4],
          };
          addDevice(trace, builder.run, { id: DEVICE, adapter, features: [], limits: {} });
          const buffer = { id: BUFFER, kind: 'buffer', parent: DEVICE, device: DEVICE, label: 'word' };
          addObject(trace, { ...buffer, descriptor: { size: 4, usage: 0 }, site: null, error: null });
        } else if (event === 'barrier') {
          const submit = builder.addSubmit({ device: DEVICE, call: 0, timeNs: 0, durationNs: 0, site: null }, false);
          add({ kind: 'barrier', dependencies: [] }, submit);
        } else builder.addContents(add({ kind: event, ...whole, arrayType: 'Uint8Array' }), BUFFER, 0, bytes);
      };
      return {
        read: (_stream, { words, json, bytes }) => ({
          timeNs: new Float64Array(words)[0],
          write: () => write(json, bytes),
        }),
        finish: () => lacking,
      };
    },
  };
}

function writeToyStreams(spool) {
  const sinks = [0, 1].map((thread) => spoolSink(spool, spoolNames.stream('toy', 7, thread)));
  const events = [
    [0, 'start'],
    [1, 'upload', 1],
    [0, 'upload', 2],
    [1, 'upload', 3],
    [0, 'barrier'],
    [0, 'readback', 3],
  ];
  for (const [time, [thread, event, value]] of events.entries())
    sinks[thread](frameParts(new Uint8Array(Float64Array.of(time).buffer), [event], [Uint8Array.of(value, 0, 0, 0)]));
}

function writeWebGpuStream(spool) {
  spoolSink(spool, spoolNames.stream('webgpu', 7, 0))(frameParts(new Uint8Array(), [], []));
}

async function recordStreams(writers, lacking) {
  const [spool, trace] = [scratchFile(''), scratchFile('.ktrace')];
  mkdirSync(spool);
  for (const write of writers) {
    write(spool);
    // Longer than a tick of the clock that files are stamped with.
    await sleep(50);
  }
  for (const file of [trace, join(spool, spoolNames.exited(7))]) writeFileSync(file, '');
  const instrumentation = { timestamps: false, contents: true };
  const run = { kind: 'recording', api: NO_API, backend: NO_API, command: ['toy'], startedAt: '', instrumentation };
  const job = { output: { path: trace, draft: trace }, spool, run, startMs: 0, isPrompt: true };
  const apis = [toyApi(lacking), ...(await loadImporters())];
  await writeRecording(job, apis, Promise.resolve({ code: 0, signal: null }), () => {});
  const [recording] = JSON.parse((await kernelscope(['info', trace, '--json'])).stdout).runs;
  return { trace, recording };
}

test("another API's streams become a run of that API, which replays through the IR and on no API's backend", async () => {
  const { trace, recording } = await recordStreams([writeToyStreams]);
  expect(recording).toMatchObject({ api: 'toy', backend: 'toy', complete: true, barriers: 1 });
  expect((await kernelscope(['replay', trace])).stdout).toMatch(
    /replay on cpu.*1 barrier,[^]*matches the program's 1 readback/,
  );
  for (const command of ['replay', 'profile']) {
    expect(await kernelscope([command, trace, '--backend', 'webgpu'])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(
        'The webgpu backend runs only WebGPU recordings. This one is of toy, and runs on cpu',
      ),
    });
  }
  expect(await kernelscope(['check', trace])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('the API "toy", which this Kernelscope has no driver for'),
  });
});

test.for([
  ['toy', 'WebGPU', [writeToyStreams, writeWebGpuStream], 1],
  ['webgpu', 'Toy', [writeWebGpuStream, writeToyStreams], 0],
])('of two APIs, %s is kept when it comes first, and %s is named', async ([api, other, writers, submits]) => {
  expect((await recordStreams(writers)).recording).toMatchObject({
    api,
    submits,
    complete: false,
    ending: `the program exited with status 0; its ${other} calls were left out, since a trace holds one API's`,
  });
});

test('what an importer did not understand makes the run incomplete', async () => {
  const { recording } = await recordStreams([writeToyStreams], 'it made an unknown call');
  expect(recording).toMatchObject({
    complete: false,
    ending: 'the program exited with status 0; it made an unknown call',
  });
});

test('a recording without streams is of no API', async () => {
  expect((await recordStreams([])).recording).toMatchObject({ api: NO_API, backend: NO_API, complete: true });
});
