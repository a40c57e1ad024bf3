import type { Rules } from '../../ir/rules.ts';
import { WGSL_TERMS } from '../../ir/terms.ts';
import { checkAssertion, checkWorkgroupSize, integerAttribute } from './semantics/declaration.ts';
import { checkFunction } from './semantics/function.ts';
import { fail, withLocatedErrors } from '../../ir/error.ts';
import { checkInlinedDepth } from '../../ir/inlined-depth.ts';
import type { Kernel } from '../../ir/ir.ts';
import { ModuleScope } from './semantics/module-scope.ts';
import { findEntryPoint, nameOf, parseModule } from './syntax/parse.ts';
import { inDependencyOrder } from './syntax/static-use.ts';

const WGSL_RULES: Rules = {
  name: 'WGSL',
  zeroed: ['function', 'private', 'workgroup'],
  outOfBounds: 'contained',
  componentTouchesVector: true,
  exchangeMayFail: true,
  checksUniformity: true,
  terms: WGSL_TERMS,
};

/**
 * Checks one compute entry point and all that it reaches. The rest of the module only has to parse.
 *
 * @param entryPoint Undefined for the module's only compute entry point.
 * @param overrides By name or by `@id`.
 * @throws UnsupportedError for valid WGSL that the IR cannot express, and otherwise ShaderError.
 */
export function compileKernel(
  code: string,
  entryPoint: string | undefined,
  overrides: Readonly<Record<string, number>>,
): Kernel {
  return withLocatedErrors(code, () => {
    const module = parseModule(code);
    const entry = findEntryPoint(module, entryPoint);
    const scope = new ModuleScope(module, overrides, checkFunction);
    for (const assertion of module.assertions) checkAssertion(assertion, scope);

    const checked = scope.lookup(nameOf(entry));
    if (checked?.kind !== 'function') fail(entry.name, `'${nameOf(entry)}' is not a function`);
    const reached = inDependencyOrder(module, entry)
      .filter(({ kind }) => kind === 'fn' || kind === 'gvar')
      .map((declaration) => scope.lookup(nameOf(declaration)));
    const functions = reached.flatMap((meaning) => (meaning?.kind === 'function' ? [meaning.callee] : []));
    checkInlinedDepth(functions);
    return {
      source: module.source,
      rules: WGSL_RULES,
      entryPoint: checked.callee,
      functions,
      globals: reached
        .flatMap((meaning) => (meaning?.kind === 'variable' ? [meaning.variable] : []))
        .sort((a, b) => a.span.start - b.span.start),
      workgroupSize: checkWorkgroupSize(entry, scope),
      subgroupSize: integerAttribute(entry, 'subgroup_size', scope, 1) ?? null,
    };
  });
}
