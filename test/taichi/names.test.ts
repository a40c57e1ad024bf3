import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { examplesFolder } from '../../main/host/paths.ts';
import { testPython } from '../../scripts/test-tools.ts';
import { engine, kernelscope, scratch, start, write } from '../support.ts';
import { env, lacksTaichi, recordPython, taichiProgram } from './support.ts';

const PROGRAM = `
@ti.data_oriented
class Solver:
    def __init__(self):
        self.v = ti.Vector.field(2, ti.f32, shape=(2, 3), needs_grad=True)
        self.p = ti.Struct.field({"id": ti.i32, "m": ti.math.mat2}, shape=2)
    @ti.kernel
    def step(self, scale: ti.f32, first: ti.i32):
        for i, j in self.v:
            self.v[i, j] = [scale * i, j]
        for i in self.p:
            self.p[i].id = first + i
solver = Solver()
levels = [ti.field(ti.u16, shape=2 ** n) for n in (1, 2)]
loss = ti.field(ti.f32, shape=(), needs_grad=True)
@ti.kernel
def total():
    for i, j in solver.v:
        loss[None] += solver.v[i, j].x * 3
@ti.kernel
def scaled(source: ti.types.ndarray(), target: ti.types.ndarray()) -> ti.i32:
    for i in source:
        target[i] = 2 * source[i]
    return 5
def simulate():
    solver.step(0.5, first=40)
simulate()
levels[1][3] = 9
with ti.ad.Tape(loss):
    total()
doubled = ti.ndarray(ti.f32, shape=3)
scaled(np.array([1.5, 2, 3], dtype=np.float32), doubled)
late = ti.field(ti.i32, shape=2)
late[1] = -4
`;

describe.skipIf(lacksTaichi)('a Taichi program', () => {
  let recorded, file, launches;
  beforeAll(async () => {
    recorded = await recordPython([(file = taichiProgram(PROGRAM))]);
    launches = await Promise.all((await recorded.launches()).map(({ launch }) => recorded.launch(launch)));
  });
  const named = (name) => launches.find(({ kernel }) => kernel === name);

  /** The rows of a launch's slot that it changed, or with `all` every one. */
  async function rowsOf({ launch, bindings }, name, all = false) {
    const { resource, range, group, binding } = bindings.find((each) => each.name === name);
    const { rows } = await engine.call('getDiffPage', {
      ...{ trace: recorded.trace, buffer: resource.id, ...range, start: 0, count: 200 },
      ...{ left: { run: 1, at: 'before', launch }, right: { run: 1, at: 'after', launch } },
      view: { as: 'binding', launch, group, binding },
    });
    return rows
      .filter(({ changed, padding }) => !padding && (all || changed.includes(true)))
      .map(({ path, typeName, right }) => `${path}: ${typeName} = ${right.join()}`);
  }

  test('has each task named, with the line that called it', () => {
    const lines = Object.fromEntries(launches.map(({ kernel, site }) => [kernel, site.frame.line]));
    expect(lines).toMatchObject({ 'Solver.step.0': 26, 'Solver.step.1': 26, 'levels[1].write': 28, total: 30 });
    expect(lines).toMatchObject({ 'total.grad': 29, 'late.write': 34 });
    expect(named('Solver.step.1').site.stack).toMatchObject([
      { file, line: 26, function: 'simulate' },
      { file, line: 27, function: '<module>' },
    ]);
  });

  test('shows fields by their variables, in each tree', async () => {
    expect((await rowsOf(named('Solver.step.0'), 'root')).at(-1)).toBe('solver.v[1][2]: vec2<f32> = 0.5,2');
    expect(await rowsOf(named('Solver.step.1'), 'root')).toEqual([
      'solver.p[0].id: i32 = 40',
      'solver.p[1].id: i32 = 41',
    ]);
    expect(await rowsOf(named('levels[1].write'), 'root')).toEqual(['levels[1][3]: u16 = 9']);
    expect((await rowsOf(named('total.grad'), 'root'))[0]).toBe('solver.v.grad[0][0]: vec2<f32> = 3,0');
    expect(await rowsOf(named('late.write'), 'root1')).toEqual(['late[1]: i32 = -4']);
  });

  test('shows arguments, NumPy arrays and ndarrays by their names', async () => {
    expect(await rowsOf(named('Solver.step.0'), 'args', true)).toEqual(['scale: float = 0.5', 'first: int = 40']);
    const launch = launches.find(({ kernel, bindings }) => /^scaled/.test(kernel) && bindings.length > 2);
    expect((await rowsOf(launch, 'source', true))[0]).toBe('[0]: f32 = 1.5');
    expect(await recorded.values('doubled')).toEqual([3, 4, 6]);
    expect((await recorded.values('result', '--as', 'i32'))[0]).toBe(5);
  });

  test('dumps one field', async () => {
    expect(await recorded.values('root', '--field', 'id')).toEqual([{ id: 40 }, { id: 41 }]);
    expect(await recorded.values('root', '--field', 'solver.v', '--start', 5)).toEqual([
      { 'solver.v.x': 0.5, 'solver.v.y': 2 },
    ]);
    const { stderr } = await kernelscope(['dump', recorded.trace, '--buffer', 'root1', '--field', 'early']);
    expect(stderr).toContain('root1 has no field "early". It has late.');
  });
});

describe.skipIf(lacksTaichi)('the reporter', () => {
  const KERNEL = 'x = ti.field(ti.i32, shape=4)\n@ti.kernel\ndef fill(a: ti.i32):\n    x[1] = a\n';

  test("leaves the user's Python as it is, and works whatever its options", async () => {
    const folder = join(scratch, 'site');
    mkdirSync(folder);
    writeFileSync(join(folder, 'sitecustomize.py'), 'print("customized")');
    const file = taichiProgram(`${KERNEL}
import os, sys
class Lazy:
    def __getattribute__(self, name): print("touched", name)
lazy = Lazy()
fill(3)
try: fill("three")
except Exception as error: print(type(error), error)
print(x[1], os.environ.get("PYTHONPATH"), sys.path, sorted(globals()))`);
    const variables = { PYTHONPATH: folder };
    const plain = await start(testPython, [file], { env: { ...env, ...variables } }).ended;
    expect(plain.stdout).toMatch(/^customized[^]*arch=vulkan[^]*^3 /m);
    expect((await recordPython([file], variables)).stdout).toBe(plain.stdout);
    const isolated = await recordPython(['-I', file]);
    expect((await isolated.launches()).map(({ kernel }) => kernel)).toEqual(['fill', 'x.read']);
  });

  test('names what it can of a Taichi that is built otherwise', async () => {
    const source = `import taichi as ti
core = ti.lang.kernel_impl._ti_core
del core.SNode.cell_size_bytes, core.CompiledGraph
ti.init(arch=ti.vulkan)
${KERNEL}fill(3)
print(x[1])`;
    const recorded = await recordPython([write('.py', source)]);
    expect(recorded.stdout).toMatch(/^3$/m);
    expect((await recorded.launches()).map(({ kernel }) => kernel)).toEqual(['fill', 'field.read']);
    expect(await recorded.values('root')).toEqual([0, 3, 0, 0]);
  });
});

test.each([
  ['fields', 'fields'],
  ['vulkan', 'fluid'],
])('the shipped recording %s names no folder but its own', (name, program) => {
  const text = readFileSync(join(examplesFolder, `taichi-${name}.ktrace`), 'latin1');
  const files = new Set(Array.from(text.matchAll(/"file":"([^"]*)"/g), ([, file]) => file));
  expect([...files]).toEqual([`resources/examples/taichi-${program}.py`]);
});
