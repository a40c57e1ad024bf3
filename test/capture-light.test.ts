import { expect, test } from 'vitest';
import { recordFaithfully } from './support.ts';

test('a light recording logs a launch, and its misuse, as a full one does', async () => {
  const recorded = await recordFaithfully(`
device.addEventListener('uncapturederror', (event) => { console.log(event.error.message.split('\\n')[0]); event.preventDefault(); });
const data = buffer('data', 16, STORAGE | COPY_SRC);
const pipeline = device.createComputePipeline({ layout: 'auto', compute: { module: device.createShaderModule({ code: ADD_ONE }) } });
const group = device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries: [{ binding: 0, resource: data }] });
function launch(encoder, ...grid) {
  const pass = encoder.beginComputePass();
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, group);
  pass.dispatchWorkgroups(...grid);
  return pass;
}
// Past the launches whose call sites are all taken.
submit((encoder) => { for (let i = 0; i < 130; i++) launch(encoder, 1).end(); });
submit((encoder) => {
  for (const grid of [[1, 1], [1, 0, 2], [1, undefined, 1], [1, null], [1.5]]) launch(encoder, ...grid).end();
  const pass = launch(encoder, 1);
  for (const wrong of [() => pass.setPipeline(group), () => pass.dispatchWorkgroups(), () => pass.setBindGroup(0, data)])
    try { wrong(); } catch (error) { console.log(error.message); }
  pass.end();
});
submit((encoder) => { launch(encoder, 1).end(); launch(encoder, 70000).end(); });
const encoder = device.createCommandEncoder();
const open = launch(encoder, 1);
encoder.finish();
open.setPipeline(pipeline);
open.end();
open.end();
encoder.beginComputePass();
await show(data);`);
  const logOf = async (run) => ({
    calls: run.query('SELECT name, target, result, args, error IS NULL FROM calls ORDER BY seq'),
    launches: run.query('SELECT status, reason, grid_x, grid_y, grid_z, binding_set FROM launches ORDER BY launch'),
    errors: (await run.errors()).map(({ type, call, launch }) => [type, call, launch]),
  });
  const log = await logOf(recorded.light);
  expect(log).toEqual(await logOf(recorded));
  expect(log.launches.slice(-2).map(({ status }) => status)).toEqual(['dropped', 'refused']);
  expect(log.errors.filter(([type]) => type === 'exception')).toHaveLength(3);
});
