import { orWgslError, WgslError } from '../../wgsl/error.ts';
import { attributeOf, nameOf, parseModule } from '../../wgsl/parse.ts';
import type { Span } from '../../wgsl/source.ts';
import { inDependencyOrder } from '../../wgsl/static-use.ts';

/** The compute entry points that hold this place of a shader, or call a function that does. */
export function entryPointsReaching(code: string, { start }: Span): string[] {
  const module = parseModule(code);
  const entries = [...module.declarations.values()].filter(
    (node) => node.kind === 'fn' && attributeOf(node, 'compute') !== undefined,
  );
  return entries
    .filter((entry) => {
      const reached = orWgslError(() => inDependencyOrder(module, entry));
      return reached instanceof WgslError || reached.some((node) => node.start <= start && start < node.end);
    })
    .map(nameOf);
}
