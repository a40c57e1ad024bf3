/** What a kernel binds. Function bodies are searched for names but not checked, so this works on any valid shader. */
import { runtimeArray, scalarType, type DataType } from '../../../shared/data-type.ts';
import type { KernelInterface, KernelResource } from '../../ir/reflection.ts';
import { checkWorkgroupSize } from './semantics/declaration.ts';
import { fail, withLocatedErrors } from '../../ir/error.ts';
import type { Variable } from '../../ir/ir.ts';
import { ModuleScope } from './semantics/module-scope.ts';
import { attributeOf, findEntryPoint, nameOf, parseModule } from './syntax/parse.ts';
import { locate } from '../../ir/source.ts';
import { inDependencyOrder, usesPredeclared } from './syntax/static-use.ts';
import { isStored, type Type } from '../../ir/types.ts';

/**
 * @param entryPoint Undefined for the module's only compute entry point.
 * @param overrides By name or by `@id`.
 * @throws ShaderError
 */
export function reflectKernel(
  code: string,
  entryPoint: string | undefined,
  overrides: Readonly<Record<string, number>>,
): KernelInterface {
  return withLocatedErrors(code, () => {
    const module = parseModule(code);
    const entry = findEntryPoint(module, entryPoint);
    const scope = new ModuleScope(module, overrides, (node) => fail(node.name, `'${nameOf(node)}' is not a constant`));

    const resources: KernelResource[] = [];
    const used = inDependencyOrder(module, entry);
    for (const node of used) {
      const meaning = node.kind === 'gvar' && attributeOf(node, 'binding') ? scope.lookup(nameOf(node)) : undefined;
      if (meaning?.kind !== 'variable' || !meaning.variable.slot) continue;
      const { slot, name, type, access, span } = meaning.variable;
      resources.push({
        ...slot,
        name,
        kind: resourceKind(meaning.variable),
        access: type.kind === 'texture' ? type.access : access,
        typeName: type.name,
        type: layoutOf(type),
        line: locate(module.source, span.start).line,
      });
    }
    return {
      entryPoint: nameOf(entry),
      line: locate(module.source, entry.name.start).line,
      workgroupSize: checkWorkgroupSize(entry, scope),
      extensions: module.extensions,
      resources: resources.sort((a, b) => a.group - b.group || a.binding - b.binding),
      ...(usesPredeclared(module, used, 'print') && { prints: true }),
    };
  });
}

function resourceKind({ type, space }: Variable): KernelResource['kind'] {
  if (type.kind === 'texture') return type.usage === 'storage' ? 'storage-texture' : 'texture';
  if (type.kind === 'sampler') return 'sampler';
  return space === 'uniform' ? 'uniform' : 'storage';
}

function layoutOf(type: Type): DataType | null {
  // An untyped `buffer` is shown as words.
  if (type.kind === 'buffer') return { ...runtimeArray(scalarType('u32')), name: type.name };
  return isStored(type) ? type : null;
}
