// Taichi's own reports, and its own examples.
import { describe, expect, test } from 'vitest';
import { alarms, FIELDS_EXAMPLE, lacksTaichi, onLavapipe, recordPython, script, taichiProgram } from './support.ts';

describe.skipIf(lacksTaichi)('in Taichi', () => {
  test('the sort has named kernels, replays bit for bit and is the same with a sync after each launch', async () => {
    const { trace, stdout, launches } = await recordPython([script('sort')]);
    expect(stdout).toMatch(/^sorted$/m);
    expect((await launches()).filter(({ kernel }) => kernel === 'merge')).toHaveLength(21);
    expect((await onLavapipe('replay', trace)).verdict).toMatch(/^It matches .* bit for bit\.$/);
    expect(await onLavapipe('compare', trace, '--sync')).toMatchObject({ status: 0, equal: true, tolerance: null });
    expect(await onLavapipe('check', trace)).toMatchObject({ status: 0, findings: [] });
  });

  test('a field after a narrower one is misaligned, with no layout file', async () => {
    const [faulty, fixed] = await Promise.all([[], ['--fixed']].map((args) => recordPython([FIELDS_EXAMPLE, ...args])));
    expect(alarms(await onLavapipe('check', faulty.trace))).toMatchObject([
      { kind: 'layout-mismatch', buffer: 'root', message: expect.stringContaining('counts (i32) is at byte 2') },
    ]);
    expect(await onLavapipe('check', fixed.trace)).toMatchObject({ status: 0, findings: [] });
  });

  test('the race for a random seed is only a note', async () => {
    const source =
      'x = ti.field(ti.f32, shape=300)\n@ti.kernel\ndef draw():\n    for i in x: x[i] = ti.random()\ndraw()\nti.sync()';
    expect(await onLavapipe('check', (await recordPython([taichiProgram(source)])).trace)).toMatchObject({
      status: 0,
      findings: [{ kind: 'storage-race', severity: 'note', message: expect.stringContaining('`ti.random`') }],
    });
  });

  test.for([
    'simulation/fractal.py',
    'simulation/waterwave.py',
    'rendering/simple_uv.py',
    'rendering/taichi_logo.py',
    'algorithm/laplace.py',
  ])('its example %s matches on the CPU, and raises no alarm', async (example) => {
    const { trace, run } = await recordPython([script('headless'), example, 1], { TI_ARCH: 'vulkan' });
    expect(await run()).toMatchObject({ api: 'vulkan', complete: true });
    expect(await onLavapipe('compare', trace, '--sync', 'recorded', '--backend', 'cpu')).toMatchObject({ status: 0 });
    expect(await onLavapipe('check', trace)).toMatchObject({ status: 0 });
  });

  test('a sum in a field gets a local though all fields share a buffer, unless the loop may read it again', async () => {
    const fixOf = async (other) => {
      const source = `ti.init(arch=ti.vulkan, cache_loop_invariant_global_vars=False)
at, pull = ti.Vector.field(2, ti.f32, 128), ti.Vector.field(2, ti.f32, 128)
@ti.kernel
def add():
    for i in range(64):
        for j in range(64):
            pull[i] = pull[i] + ${other}
at.from_numpy(np.arange(256, dtype=np.float32).reshape(128, 2))
add()
ti.sync()`;
      return (await onLavapipe('fix', (await recordPython([taichiProgram(source)])).trace)).fixes[0];
    };
    const { findings, proof, patch } = await fixOf('at[j]');
    expect(findings[0].message).toMatch(/loads and stores .* that is root\.pull\[0\]\.x\.$/);
    expect(proof).toMatch(/The finding is gone .* The output is the same/);
    expect(patch.match(/^\+ {4}root_buffer_0_u32\[.*\] = \w+_local\w*;$/gm)).toHaveLength(2);
    expect(await fixOf('pull[64 + j]')).toMatchObject({ proven: false, patch: null });
  });

  test('a sum in an ndarray goes to memory each time, and one in a local does not', async () => {
    const named = ({ findings }) => findings.map(({ kind, buffer }) => `${kind} ${buffer}`);
    const [fix] = (await onLavapipe('fix', (await recordPython([script('fluid')])).trace)).fixes;
    expect(named(fix)).toEqual(['redundant-access positions', 'redundant-access pressures']);
    expect(fix.proof).toMatch(/The finding is gone .* The output is the same/);
    expect(fix.patch).toMatch(/^\+ {4}ext_arr_buffer_1_u32\[\w+\] = \w+_local\w*;$/m);
    const { trace } = await recordPython([script('fluid'), '--fixed']);
    expect(named(await onLavapipe('check', trace))).not.toContain('redundant-access pressures');
  });
});
