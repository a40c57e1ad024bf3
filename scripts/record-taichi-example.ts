/** Records a Taichi example anew, so that it can be shipped: `fields` on lavapipe, or `cuda` or `vulkan` on a GPU. */
import { join } from 'node:path';
import { builtScript, examplesFolder, packageRoot } from '../main/host/paths.ts';
import { run } from '../main/host/setup/run.ts';
import { makeShippable } from './shippable-trace.ts';
import { LAVAPIPE, TAICHI_SETTINGS, testPython } from './test-tools.ts';

const [name = 'fields'] = process.argv.slice(2);
const program = `resources/examples/taichi-${name === 'fields' ? name : 'fluid'}.py`;
const file = join(examplesFolder, `taichi-${name}.ktrace`);

run(process.execPath, [builtScript('cli'), 'record', '--force', '-o', file, '--', testPython, program], {
  ...(name === 'fields' ? LAVAPIPE : { TI_ARCH: name }),
  ...TAICHI_SETTINGS,
});
makeShippable(file, program, packageRoot);
