import { SUBGROUP_SIZES } from '../../../../shared/replay.ts';
import { KernelFault } from '../../../replay/cpu/launch-run.ts';
import { BUILTINS } from '../../../wgsl/builtins.ts';
import type { Span } from '../../../wgsl/source.ts';
import { walk } from '../../../wgsl/walk.ts';
import { usesAtomicOrder } from '../../atomic-order.ts';
import { realDifference, type RealDifference } from '../../execution/rounding.ts';
import type { Examined } from './examined.ts';

/** At another size. Without an example, the kernel did not end. */
type Outcome = { readonly size: number } & (RealDifference | { readonly memory: null; readonly example: null });

function subgroupSpans({ program: { kernel } }: Examined): Span[] {
  const spans: Span[] = [];
  walk(
    kernel.functions.flatMap(({ body }) => body),
    (node) => {
      const isInput = node.kind === 'input' && node.input.includes('subgroup');
      if (isInput || (node.kind === 'builtin' && BUILTINS[node.name].category === 'subgroup')) spans.push(node.span);
    },
  );
  return spans;
}

export function reportSubgroupSize(examined: Examined): void {
  const { trial, run, program } = examined;
  if (!program.usesSubgroups || program.kernel.subgroupSize !== null || !run.isDone) return;
  const { flavour } = run.options;
  const outcomes = SUBGROUP_SIZES.filter((size) => size !== run.subgroupSize).flatMap((size): Outcome[] => {
    try {
      const difference = realDifference(trial, run, trial.run({ subgroupSize: size, flavour }));
      return difference ? [{ size, ...difference }] : [];
    } catch (error) {
      if (!(error instanceof KernelFault)) throw error;
      return [{ size, memory: null, example: null }];
    }
  });
  const [first] = outcomes.toSorted((a, b) => Number(b.size === 32) - Number(a.size === 32));
  if (!first) return;
  // If another order of the same subgroups changes it too, the size is not the cause.
  if (usesAtomicOrder(program.kernel) && realDifference(trial, run, trial.run({ seed: 2, flavour }))) return;

  const { size, memory, example } = first;
  const variable = memory?.variable?.name ?? null;
  const change = example
    ? `${variable}${example.path.replace(/^(?=[^[ ])/, '.')} is ${example.left} with subgroups of ${run.subgroupSize}, and ${example.right} with subgroups of ${size}`
    : `The kernel ends with subgroups of ${run.subgroupSize}, and not with subgroups of ${size}`;
  const stores = program.sites.filter((site) => site.memory === memory && site.kind !== 'load');
  examined.report({
    kind: 'subgroup-size-dependence',
    severity: 'warning',
    memory,
    variable,
    spans: [...subgroupSpans(examined), ...examined.spansOf(stores)],
    example: () => ({
      message:
        `${change}. The result differs at sizes ${outcomes.map((outcome) => outcome.size).join(', ')}.` +
        ' GPUs have subgroups of 4 to 128 threads: use subgroup_size, subgroup_invocation_id or subgroupElect() in place of a fixed width.',
      element: example && examined.element(memory, example.offset, 4),
    }),
  });
}
