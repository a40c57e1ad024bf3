// Seeded command sequences: unrecorded, recorded and replayed results must agree.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { json, program, record, unrecorded, write } from './support.ts';

const [BUFFERS, WORDS, SEQUENCES] = [3, 128, 40];
const index = (count) => fc.nat(count - 1);
const [target, encoder, half] = [index(BUFFERS), index(3), index(2)];
const stretch = { at: index(WORDS - 16), words: fc.integer({ min: 1, max: 16 }) };
const kind = (name, fields) => fc.record({ kind: fc.constant(name), ...fields });

const command = fc.oneof(
  { weight: 3, arbitrary: kind('upload', { target, ...stretch, value: fc.nat(1000) }) },
  { weight: 1, arbitrary: kind('mapped', { encoder, target, ...stretch, value: fc.nat(1000) }) },
  { weight: 2, arbitrary: kind('copy', { encoder, source: target, target, from: index(WORDS - 16), ...stretch }) },
  { weight: 1, arbitrary: kind('clear', { encoder, target, ...stretch }) },
  // One buffer as both source and target is refused, along with its whole submit.
  {
    weight: 5,
    arbitrary: kind('launch', { encoder, source: target, target, half, count: fc.integer({ min: 1, max: 3 }) }),
  },
  { weight: 3, arbitrary: kind('finish', { encoder }) },
  { weight: 3, arbitrary: kind('submit', { picks: fc.array(index(4), { minLength: 1, maxLength: 2 }) }) },
  { weight: 1, arbitrary: kind('wait', {}) },
  { weight: 1, arbitrary: kind('read', { target }) },
);

const interpreter = program(`
import { readFileSync } from 'node:fs';
device.addEventListener('uncapturederror', (event) => event.preventDefault());
const mix = kernel('mix', \`@group(0) @binding(0) var<storage> source: array<u32>;
@group(0) @binding(1) var<storage, read_write> sink: array<u32>;
@compute @workgroup_size(64) fn mix(@builtin(local_invocation_index) i: u32) { sink[i] = sink[i] * 31u + source[2u * i] + i; }\`);
for (const [n, commands] of JSON.parse(readFileSync(process.argv[2])).entries()) {
  const buffers = Array.from({ length: ${BUFFERS} }, (_, i) => buffer(\`\${n}.\${i}\`, ${4 * WORDS}));
  const [open, finished] = [new Map(), []];
  const encoderOf = (slot) => open.get(slot) ?? open.set(slot, device.createCommandEncoder()).get(slot);
  for (const { kind, encoder, source, target, from, at, words, value, half, count, picks } of commands) {
    const sink = buffers[target];
    if (kind === 'upload') device.queue.writeBuffer(sink, 4 * at, new Uint32Array(words).fill(value));
    if (kind === 'mapped') {
      const staging = device.createBuffer({ size: 4 * words, usage: MAP_WRITE | COPY_SRC, mappedAtCreation: true });
      new Uint32Array(staging.getMappedRange()).fill(value);
      staging.unmap();
      encoderOf(encoder).copyBufferToBuffer(staging, 0, sink, 4 * at, 4 * words);
    }
    if (kind === 'copy' && source !== target) encoderOf(encoder).copyBufferToBuffer(buffers[source], 4 * from, sink, 4 * at, 4 * words);
    if (kind === 'clear') encoderOf(encoder).clearBuffer(sink, 4 * at, 4 * words);
    if (kind === 'launch' && (source !== target || count === 3)) {
      const pass = encoderOf(encoder).beginComputePass();
      mix(pass, buffers[source], { buffer: sink, offset: 256 * half, size: 256 });
      for (let i = 0; i < count; i++) pass.dispatchWorkgroups(1);
      pass.end();
    }
    if (kind === 'finish') finished.push(encoderOf(encoder).finish()), open.delete(encoder);
    if (kind === 'submit') device.queue.submit(picks.flatMap((pick) => finished.splice(pick % finished.length, 1)));
    if (kind === 'wait') await device.queue.onSubmittedWorkDone();
    if (kind === 'read') await show(sink);
  }
  for (const each of buffers) await show(each);
}`);

test.each([1, 2])('random command sequences, seed %i', async (seed) => {
  const sequences = fc.sample(fc.array(command, { minLength: 30, maxLength: 80, size: 'max' }), {
    seed,
    numRuns: SEQUENCES,
  });
  const args = [write('.json', JSON.stringify(sequences))];
  const [plain, recorded, light] = await Promise.all([
    unrecorded(interpreter, args),
    record(interpreter, [], args),
    record(interpreter, ['--light'], args),
  ]);
  expect([recorded.stdout, light.stdout]).toEqual([plain.stdout, plain.stdout]);
  const { launches, refused, unsubmitted } = await recorded.run();
  expect([launches - refused > 200, refused > 0, unsubmitted > 0]).toEqual([true, true, true]);

  const lines = plain.stdout.trim().split('\n');
  for (const { trace, values } of [recorded, light]) {
    const { matchesRecording, verdict } = await json('replay', trace);
    expect([matchesRecording, verdict]).toEqual([
      true,
      `It matches the program's ${lines.length} readbacks, bit for bit.`,
    ]);
    for (const run of [1, 2])
      expect((await values(`${SEQUENCES - 1}.${BUFFERS - 1}`, '--run', run)).join()).toBe(lines.at(-1));
  }
  expect(await json('compare', recorded.trace, 1, 2)).toMatchObject({
    equal: true,
    launches: { paired: launches, uncompared: 0 },
  });
  expect(await json('compare', recorded.trace, light.trace)).toMatchObject({
    equal: true,
    launches: { paired: launches, uncompared: 0 },
  });
});
