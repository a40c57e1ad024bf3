import { LIMITS } from '../../../shared/limits.ts';
import { checkInlinedDepth } from '../../ir/inlined-depth.ts';
import type { Kernel, KernelFunction } from '../../ir/ir.ts';
import type { Rules } from '../../ir/rules.ts';
import type { Entry } from '../language.ts';
import { invalid, refuse } from './binary/instruction.ts';
import type { Reading } from './reading.ts';
import { Constants } from './semantics/constants.ts';
import { translateFunction } from './semantics/function.ts';
import { Globals } from './semantics/globals.ts';
import { Synchronization } from './semantics/synchronization.ts';
import type { KernelScope } from './semantics/values.ts';

/** By capability. */
const UNSUPPORTED: readonly (readonly [RegExp, string])[] = [
  [/^CooperativeMatrix/, 'A cooperative matrix'],
  [/^CooperativeVector/, 'A cooperative vector'],
  [/^BFloat16/, 'bfloat16'],
  [/^Float8/, 'An 8-bit float'],
  [/^UntypedPointers/, 'An untyped pointer'],
];

function rulesOf({ dialect }: Reading): Rules {
  return {
    name: 'SPIR-V',
    zeroed: [],
    outOfBounds: 'undefined',
    componentTouchesVector: false,
    terms: dialect.terms,
  };
}

export function compileKernel(
  reading: Reading,
  { entryPoint, overrides }: Entry,
  constants = new Constants(reading, overrides),
): Kernel {
  const { module } = reading;
  const entry = reading.entryPoint(entryPoint);
  for (const [capability, feature] of UNSUPPORTED)
    if ([...module.needs].some((need) => capability.test(need))) refuse(feature);
  if (module.truncating.has(entry.function)) refuse('Rounding other than to the nearest');

  const usage = reading.usage(entry);
  const workgroupSize = constants.workgroupSize(entry.function);
  const globals = new Globals(reading, usage, constants, workgroupSize);
  /** Null while it is being translated. */
  const translated = new Map<number, KernelFunction | null>();
  const functions: KernelFunction[] = [];
  let [depth, lastId] = [0, 0];
  const scope: KernelScope = {
    reading,
    constants,
    globals,
    synchronization: new Synchronization(module, usage, constants),
    freshId: () => --lastId,
    nested(work) {
      // Each level counts four times there.
      if (4 * ++depth > LIMITS.inlinedDepth)
        refuse(`Nesting more than ${LIMITS.inlinedDepth} deep, counting through calls,`);
      const result = work();
      depth--;
      return result;
    },
    callee(id) {
      if (translated.has(id)) return translated.get(id) ?? invalid(`the function %${id} calls itself`);
      translated.set(id, null);
      const callee = translateFunction(scope, module.functions.get(id) ?? invalid(`%${id} is not a function`));
      translated.set(id, callee);
      functions.push(callee);
      return callee;
    },
  };
  const main = scope.callee(entry.function);
  if (main.parameters.length > 0) invalid('the entry point has parameters');
  checkInlinedDepth(functions);
  return {
    source: reading.text.source,
    rules: rulesOf(reading),
    entryPoint: main,
    functions,
    globals: [...globals.variables.values()].sort((a, b) => a.span.start - b.span.start),
    workgroupSize,
    subgroupSize: null,
  };
}
