import { SUBGROUP_SIZES, USUAL_SUBGROUP_SIZE } from '../../../../shared/replay.ts';
import { nameWithPath } from '../../../../shared/format.ts';
import { isSubgroupBuiltin } from '../../../ir/builtins.ts';
import type { Span } from '../../../ir/source.ts';
import { nodesOf, walk } from '../../../ir/walk.ts';
import { usesAtomicOrder } from '../../compare/atomic-order.ts';
import { racesIn } from '../../execution/race-detector.ts';
import { realDifference, type RealDifference } from '../../execution/rounding.ts';
import { groupedBy, listed, type Examined } from './examined.ts';

/** At another size. Without an example, the kernel did not end. */
type Outcome = { readonly size: number } & (RealDifference | { readonly memory: null; readonly example: null });

export function subgroupSpans({ program: { kernel } }: Examined): Span[] {
  const spans: Span[] = [];
  walk(
    kernel.functions.flatMap(({ body }) => body),
    (node) => {
      const isInput = node.kind === 'input' && node.input.includes('subgroup');
      if (isInput || (node.kind === 'builtin' && isSubgroupBuiltin(node.name))) spans.push(node.span);
    },
  );
  return spans;
}

/** The usual size first. */
function otherSizes({ program, run }: Examined): number[] {
  if (!program.usesSubgroups || program.kernel.subgroupSize !== null || !run.hasEnded) return [];
  const isUsual = (size: number): number => Number(size === USUAL_SUBGROUP_SIZE);
  return SUBGROUP_SIZES.filter((size) => size !== run.subgroupSize).sort((a, b) => isUsual(b) - isUsual(a));
}

/** For a launch that races: a size at which it does not, though the workgroup is still several subgroups. */
export function raceFreeSubgroupSize(examined: Examined): number | undefined {
  const { trial, run } = examined;
  return otherSizes(examined).find(
    (subgroupSize) =>
      subgroupSize < run.size &&
      trial.vary(run, { subgroupSize }) &&
      racesIn(trial, { subgroupSize }).every(({ isSameValue }) => isSameValue),
  );
}

/** Why the program may have ruled out the sizes that go wrong, if none of them is one of its adapter's. */
function excuseFor({ given, run }: Examined, wrong: readonly number[]): string | undefined {
  const [least = 0, most = Infinity] = given.subgroupSizes;
  if (wrong.some((size) => size >= least && size <= most)) return undefined;
  const fitted = Object.keys(given.overrides).find((name) => given.overrides[name] === run.subgroupSize);
  if (fitted !== undefined)
    return `The program sets constant ${fitted} to this adapter's size, so all is well if it does that for each GPU.`;
  return given.knowsSubgroupSizes
    ? "The program read its adapter's range of sizes, which has none of those, so all is well if it chooses the kernel by that."
    : undefined;
}

function readsInput({ program }: Examined, inputs: readonly string[]): boolean {
  return nodesOf(program.kernel.entryPoint.body, true).some(
    (node) => node.kind === 'input' && inputs.includes(node.input),
  );
}

function adviceFor(examined: Examined, wrong: readonly number[]): string {
  const { subgroupSize, lane } = examined.program.kernel.rules.terms;
  if (!readsInput(examined, ['subgroup_size', 'num_subgroups']))
    return `GPUs have subgroups of 4 to 128 threads: use ${subgroupSize} and ${lane} in place of a fixed width.`;
  const alike = listed(SUBGROUP_SIZES.filter((size) => !wrong.includes(size)));
  return `The kernel reads the size, but gives this result only with ${alike}. Look for a step that takes one subgroup to cover all the others' results, or an array with room for only so many.`;
}

/** At the sizes that make a difference. Those that hold a whole workgroup are all alike to a kernel that does not ask. */
function outcomesOf(examined: Examined): Outcome[] {
  const { trial, run } = examined;
  const sizes = otherSizes(examined);
  if (sizes.length === 0) return [];
  const asks = readsInput(examined, ['subgroup_size']);
  const filled = (size: number): number => (asks ? size : Math.min(size, run.size));
  const alike = groupedBy(sizes, filled);
  alike.delete(filled(run.subgroupSize));
  return [...alike.values()].flatMap((group) => {
    const other = trial.vary(run, { subgroupSize: group[0] });
    const difference = other ? realDifference(trial, run, other) : { memory: null, example: null };
    return difference ? group.map((size) => ({ size, ...difference })) : [];
  });
}

export function reportSubgroupSize(examined: Examined): void {
  const { trial, run, program } = examined;
  const outcomes = outcomesOf(examined);
  const [first] = outcomes;
  if (!first) return;
  // If another order of the same subgroups changes it too, the size is not the cause.
  const reordered = usesAtomicOrder(program.kernel) && trial.vary(run, { seed: 2 });
  if (reordered && realDifference(trial, run, reordered)) return;

  const { size, memory, example } = first;
  const variable = memory?.variable?.name ?? null;
  const change = example
    ? `${nameWithPath(variable, example.path)} is ${example.left} with subgroups of ${run.subgroupSize}, and ${example.right} with subgroups of ${size}`
    : `The kernel ends with subgroups of ${run.subgroupSize}, and not with subgroups of ${size}`;
  const sizes = outcomes.map((outcome) => outcome.size).sort((a, b) => a - b);
  const stores = program.sites.filter((site) => site.memory === memory && site.kind !== 'load');
  const excuse = excuseFor(examined, sizes);
  const advice = excuse ?? adviceFor(examined, sizes);
  examined.report({
    kind: 'subgroup-size-dependence',
    severity: excuse ? 'note' : 'warning',
    memory,
    variable,
    spans: [...subgroupSpans(examined), ...examined.spansOf(stores)],
    example: () => ({
      message: `${change}.${sizes.length > 1 ? ` It differs at sizes ${listed(sizes)}.` : ''} ${advice}`,
      element: example && examined.element(memory, example.offset, 4),
    }),
  });
}
