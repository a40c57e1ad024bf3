import { expect, test } from 'vitest';
import { program, recordCommand, recordFaithfully } from './support.ts';

const TWO_SLOTS = JSON.stringify(`@group(0) @binding(0) var<storage, read_write> a: u32;
@group(0) @binding(1) var<storage, read_write> b: u32;
@compute @workgroup_size(1) fn two() { a = 5u; b = 6u; }`);

const statuses = async (recorded) => (await recorded.launches()).map(({ status }) => status);

test('the refused launch is told from those dropped with it, and neither changes contents', async () => {
  const recorded = await recordFaithfully(`
const data = buffer('data', Uint32Array.of(1, 1, 1, 1));
const [addOne, two] = [kernel('add_one', ADD_ONE), kernel('two', ${TWO_SLOTS})];
compute((pass) => addOne(pass, data).dispatchWorkgroups(1));
compute((pass) => {
  addOne(pass, data).dispatchWorkgroups(1);
  two(pass, data, data).dispatchWorkgroups(1);
  addOne(pass, data).dispatchWorkgroups(1);
  pass.dispatchWorkgroups(70000);
});
compute((pass) => addOne(pass, data).dispatchWorkgroups(1));
await show(data);`);
  expect(recorded.stdout).toContain('3,3,3,3');
  for (const run of [recorded, recorded.light]) {
    expect(await statuses(run)).toEqual(['ran', 'dropped', 'refused', 'dropped', 'refused', 'ran']);
    expect((await run.launch(1)).reason).toBe('WebGPU dropped the whole submit, because it refused launch 2 (two).');
    expect((await run.launch(2)).reason).toMatch(/aliasing/);
    expect((await run.launch(4)).reason).toMatch(/70000/);
    expect(await run.errors()).toMatchObject([{ call: 'finish', launch: 2 }, { call: 'submit' }]);
  }
  expect(await recorded.values('data', '--after', 3)).toEqual([2, 2, 2, 2]);
  expect(await recorded.launch(3)).toMatchObject({ durationNs: null, barriers: [] });
  expect((await recorded.launch(5)).barriers).toMatchObject([{ waitsOn: { launch: 0 } }]);
});

test('error scopes give the program what they do unrecorded, and the trace every error', async () => {
  const recorded = await recordFaithfully(`
device.addEventListener('uncapturederror', (event) => { console.log('uncaptured', event.error.message); event.preventDefault(); });
const fail = (label) => device.createBuffer({ label, size: 4, usage: MAP_READ | STORAGE });
device.pushErrorScope('validation');
device.pushErrorScope('out-of-memory');
fail('first'); fail('second');
device.pushErrorScope('validation');
console.log(await device.popErrorScope(), await device.popErrorScope());
const error = await device.popErrorScope();
console.log(error instanceof GPUValidationError, error.message);
fail('third');
await device.popErrorScope().catch((error) => console.log(error.name));
try { device.pushErrorScope('nonsense'); } catch (error) { console.log(error.name); }`);
  expect(recorded.stdout).toMatch(/^null null\ntrue .*first.*uncaptured.*third.*OperationError\nTypeError\n$/s);
  const errors = await recorded.errors();
  expect(errors.map(({ type, call, message }) => [type, call, /first|second|third/.exec(message)?.[0]])).toEqual([
    ['validation', 'createBuffer', 'first'],
    ['validation', 'createBuffer', 'second'],
    ['validation', 'createBuffer', 'third'],
    ['exception', 'pushErrorScope', undefined],
  ]);
  expect(errors[0].site.frame.line).toBe(3);
});

test('a launch that binds a destroyed or still mapped buffer is the one refused', async () => {
  const recorded = await recordFaithfully(`
const [data, gone] = [buffer('data', 16), buffer('gone', 16)];
const mapped = device.createBuffer({ size: 16, usage: STORAGE, mappedAtCreation: true });
const addOne = kernel('add_one', ADD_ONE);
compute((pass) => { addOne(pass, data).dispatchWorkgroups(1); addOne(pass, gone).dispatchWorkgroups(1); gone.destroy(); });
compute((pass) => { addOne(pass, mapped).dispatchWorkgroups(1); addOne(pass, data).dispatchWorkgroups(1); });
device.queue.writeBuffer(data, 8, Uint32Array.of(1, 2, 3));
await show(data);`);
  expect(await statuses(recorded)).toEqual(['dropped', 'refused', 'refused', 'dropped']);
  expect((await recorded.launch(1)).reason).toMatch(/destroyed/);
  expect((await recorded.launch(2)).reason).toMatch(/mapped/);
  expect(await recorded.values('data')).toEqual([0, 0, 0, 0]);
});

test('a launch of a shader that did not compile gives the compile error', async () => {
  const recorded = await recordFaithfully(`
const data = buffer('data', 16);
compute((pass) => kernel('broken', ADD_ONE.replace('1u', 'nowhere'))(pass, data).dispatchWorkgroups(1));
compute((pass) => kernel('garbled', 'fn (')(pass, data).dispatchWorkgroups(1));
compute((pass) => pass.dispatchWorkgroups(1));
const module = device.createShaderModule({ code: ADD_ONE });
await device.createComputePipelineAsync({ layout: 'auto', compute: { module, entryPoint: 'absent' } }).catch((error) => console.log(error.name));
await show(data);`);
  expect(await statuses(recorded)).toEqual(['refused', 'refused', 'refused']);
  expect((await recorded.launch(0)).reason).toMatch(/The earlier error:.*unresolved value 'nowhere'/s);
  expect((await recorded.launch(1)).shader.problem).toMatch(/line 1/);
  expect(await recorded.launch(2)).toMatchObject({ kernel: 'no kernel', shader: null });
  expect((await recorded.errors()).at(-1)).toMatchObject({
    call: 'createComputePipelineAsync',
    message: expect.stringMatching(/absent/),
  });
});

test('misuse of a pass that the recorder has split fails as it does unrecorded', async () => {
  const recorded = await recordFaithfully(`
const data = buffer('data', 16);
const addOne = kernel('add_one', ADD_ONE);
const misuses = [
  (encoder, pass) => {},
  (encoder, pass) => { pass.label = 'renamed'; pass.dispatchWorkgroups(70000); pass.end(); },
  (encoder, pass) => { encoder.clearBuffer(data); pass.end(); },
  (encoder, pass) => { pass.pushDebugGroup('open'); pass.dispatchWorkgroups(1); pass.end(); },
  (encoder, pass) => { pass.popDebugGroup(); pass.dispatchWorkgroups(1); pass.end(); },
  (encoder, pass) => { pass.end(); pass.dispatchWorkgroups(1); },
  (encoder, pass) => { pass.end(); pass.end(); },
];
for (const misuse of misuses) {
  device.pushErrorScope('validation');
  submit((encoder) => {
    const pass = encoder.beginComputePass({ label: 'mine' });
    addOne(pass, data).dispatchWorkgroups(1);
    pass.dispatchWorkgroups(1);
    misuse(encoder, pass);
  });
  console.log((await device.popErrorScope())?.message);
}
await show(data);`);
  const final = recorded.stdout.trim().split('\n').at(-1).split(',').map(Number);
  expect(await recorded.values('data')).toEqual(final);
  expect((await statuses(recorded)).filter((status) => status === 'ran')).toHaveLength(final[0]);
});

test('a command buffer submitted twice runs once, and nothing runs on a destroyed device', async () => {
  const recorded = await recordFaithfully(`
const data = buffer('data', 16);
const addOne = kernel('add_one', ADD_ONE);
const once = device.createCommandEncoder();
const pass = once.beginComputePass();
addOne(pass, data).dispatchWorkgroups(1);
pass.end();
const commands = once.finish();
device.queue.submit([commands]);
device.queue.submit([commands]);
await show(data);
compute((pass) => addOne(pass, data).dispatchWorkgroups(1));
device.destroy();
compute((pass) => addOne(pass, data).dispatchWorkgroups(1));`);
  expect(await statuses(recorded)).toEqual(['ran', 'ran', 'dropped']);
  expect(await recorded.values('data', '--after', 0)).toEqual([1, 1, 1, 1]);
});

test('an error is in the trace even when its handler exits', async () => {
  const file = program(`
device.onuncapturederror = () => process.exit(3);
device.createBuffer({ size: 4, usage: 0 });`);
  const recorded = await recordCommand([process.execPath, file]);
  expect(recorded.status).toBe(3);
  expect(await recorded.errors()).toMatchObject([{ call: 'createBuffer', site: { frame: { file, line: 3 } } }]);
});
