import { orShaderError, ShaderError, withLocatedErrors } from '../../ir/error.ts';
import type { ScalarValue } from '../../ir/scalars.ts';
import type { Entry, PipelineConstant } from '../language.ts';
import { integerAttribute } from './semantics/declaration.ts';
import { checkFunction } from './semantics/function.ts';
import { ModuleScope } from './semantics/module-scope.ts';
import { parseModule } from './syntax/parse.ts';

export function constantNames(code: string): string[] {
  const module = orShaderError(() => withLocatedErrors(code, () => parseModule(code)));
  const declarations = module instanceof ShaderError ? [] : [...module.declarations];
  return declarations.flatMap(([name, { kind }]) => (kind === 'override' ? name : []));
}

export function constantNamed(code: string, { overrides }: Entry, name: string): PipelineConstant | undefined {
  const find = (): PipelineConstant | undefined => {
    const module = parseModule(code);
    const node = module.declarations.get(name);
    if (node?.kind !== 'override') return undefined;
    const scope = new ModuleScope(module, overrides, checkFunction);
    const meaning = scope.lookup(name);
    const { type, value } = meaning?.kind === 'constant' ? meaning.constant : {};
    // A pipeline has to use the id where there is one.
    const key = String(integerAttribute(node, 'id', scope, 0) ?? name);
    return type?.kind === 'scalar' ? { key, type, value: value as ScalarValue, store: Number } : undefined;
  };
  const found = orShaderError(() => withLocatedErrors(code, find));
  return found instanceof ShaderError ? undefined : found;
}
