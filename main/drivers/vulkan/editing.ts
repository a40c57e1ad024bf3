import { dirname, resolve } from 'node:path';
import { UserError } from '../../../shared/errors.ts';
import { nameOf } from '../../../shared/format.ts';
import { decodeUserText } from '../../../shared/user-text.ts';
import { readUserFile } from '../../host/text-file.ts';
import { orShaderError, ShaderError } from '../../ir/error.ts';
import { isSpirv } from '../../languages/spirv/binary/module.ts';
import { spirv } from '../../languages/spirv/language.ts';
import { declarationAt } from '../../trace/catalog.ts';
import { addModule, addObject } from '../../trace/objects.ts';
import type { Editing } from '../driver.ts';
import { compileGlsl, hasGlslCompiler } from './glsl.ts';

interface PipelineInfo {
  readonly stage: { readonly pName: string };
}

function compiled(name: string, source: string, includes?: string): Uint8Array {
  const { code, messages } = compileGlsl(source, includes);
  if (code) return code;
  const errors = messages.filter(({ severity }) => severity === 'error');
  throw new UserError(errors.map(({ line, message }) => `${name}${line ? `:${line}` : ''}: ${message}`).join('\n'));
}

export const editing: Editing = {
  readFile(path) {
    const code = readUserFile(path, (bytes) => (isSpirv(bytes) ? bytes : decodeUserText(bytes)));
    return typeof code === 'string' ? compiled(path, code, resolve(dirname(path))) : code;
  },
  compile: async (text) => compileGlsl(text).messages,
  recompile: (source) => (hasGlslCompiler() ? compileGlsl(source).code : null),
  addModule({ trace }, copy, code) {
    addObject(trace, copy);
    addModule(trace, copy.id, typeof code === 'string' ? compiled(nameOf(copy), code) : code);
  },
  addPipeline(catalog, copy, module) {
    const descriptor = copy.descriptor as unknown as PipelineInfo;
    addObject(catalog.trace, {
      ...copy,
      descriptor: { ...descriptor, stage: { ...descriptor.stage, module: { $: module } } },
    });
    // GLSL calls its entry point `main`, whatever the program's was called.
    const { pName: entryPoint } = descriptor.stage;
    const code = catalog.module(module) as Uint8Array;
    return orShaderError(() => spirv.reflect(code, { entryPoint, overrides: {} })) instanceof ShaderError
      ? null
      : entryPoint;
  },
  rebind(catalog, launch, kernel) {
    const original = catalog.kernel(launch.kernel);
    const { reflection, name, problem } = kernel ?? {};
    if (!reflection) throw new UserError(`The edit of ${name} cannot be read: ${problem}`);
    if (reflection.usesAddresses && !original?.reflection?.usesAddresses)
      throw new UserError(`The edit of ${name} follows device addresses, and the trace has none for its launches.`);
    return catalog.bindings(launch.bindingSet).flatMap((bound) => {
      if (bound.group < 0)
        return reflection.usesAddresses
          ? { ...bound, kernelAccess: reflection.writesAddresses ? 'read-write' : 'read' }
          : [];
      const declared = declarationAt(kernel, bound);
      if (declared && declared.kind !== bound.kind && declared.kind !== declarationAt(original, bound)?.kind)
        throw new UserError(
          `${name}:${declared.line}: ${declared.name} is ${declared.kind}, and the program binds ${bound.kind}.`,
        );
      return { ...bound, name: declared?.name ?? null, kernelAccess: declared?.access ?? null };
    });
  },
};
