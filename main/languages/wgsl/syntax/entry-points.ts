import { orShaderError, ShaderError } from '../../../ir/error.ts';
import { attributeOf, nameOf, parseModule } from './parse.ts';
import type { Span } from '../../../ir/source.ts';
import { inDependencyOrder } from './static-use.ts';

export function entryPointsReaching(code: string, { start }: Span): string[] {
  const module = parseModule(code);
  const entries = [...module.declarations.values()].filter(
    (node) => node.kind === 'fn' && attributeOf(node, 'compute') !== undefined,
  );
  return entries
    .filter((entry) => {
      const reached = orShaderError(() => inDependencyOrder(module, entry));
      return reached instanceof ShaderError || reached.some((node) => node.start <= start && start < node.end);
    })
    .map(nameOf);
}
