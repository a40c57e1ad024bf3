import { UserError } from '../../../shared/errors.ts';
import type { Json } from '../../../shared/json.ts';
import { readText } from '../../host/text-file.ts';
import { addObject } from '../../trace/objects.ts';
import type { Editing } from '../driver.ts';
import { resolveBindings } from './import/bindings.ts';

export const editing: Editing = {
  readFile: readText,
  compile: async (text) => (await (await import('./replay/device.ts')).ReplayDevice.open([])).compile(text),
  addModule({ trace }, copy, code) {
    if (typeof code !== 'string') throw new UserError('WebGPU takes WGSL, and this edit is not text.');
    addObject(trace, { ...copy, descriptor: { ...(copy.descriptor as Record<string, Json>), code } });
  },
  addPipeline({ trace }, copy, module, constants) {
    const descriptor = copy.descriptor as { compute?: { entryPoint?: string } };
    const compute = { ...descriptor.compute, module: { $: module }, constants };
    addObject(trace, { ...copy, descriptor: { ...descriptor, compute } });
    return compute.entryPoint ?? null;
  },
  rebind: (catalog, { groups }, kernel) => resolveBindings(catalog, kernel, groups),
};
