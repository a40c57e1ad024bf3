/** Which kernel of one recording is which of another. */
import { labelOfKernel } from '../../../shared/kernel-label.ts';

interface Named {
  readonly name: string;
}

type Pair<Kernel> = readonly [Kernel | undefined, Kernel | undefined];

const TASK = /\.\d+$/;

const labelOf = ({ name }: Named): string => labelOfKernel(name);
/** `step.0` for `Solver.step.0`: one API may be told the class, and another not. */
const unqualified = (kernel: Named): string =>
  labelOf(kernel).replace(/^(\w+\.)+?(?=(?!grad\b|dual\b)[a-z_]\w*(\.grad|\.dual)?(\.\d+)?$)/i, '');

/** Two classes that are both named are not the same. */
const READINGS = [
  [labelOf, labelOf],
  [labelOf, unqualified],
  [unqualified, labelOf],
] as const;

/** A kernel that is split into more tasks on one side has no task in common with the other. */
function withTaskCounts<Kernel extends Named>(
  kernels: readonly Kernel[],
  nameOf: (kernel: Named) => string,
): Map<string, Kernel[]> {
  const tasks = new Map<string, Set<string>>();
  const wholeOf = (kernel: Named): string => nameOf(kernel).replace(TASK, '');
  for (const kernel of kernels)
    tasks.set(wholeOf(kernel), (tasks.get(wholeOf(kernel)) ?? new Set<string>()).add(nameOf(kernel)));
  const groups = new Map<string, Kernel[]>();
  for (const kernel of kernels) {
    const key = `${nameOf(kernel)} of ${tasks.get(wholeOf(kernel))?.size}`;
    if (!groups.get(key)?.push(kernel)) groups.set(key, [kernel]);
  }
  return groups;
}

/**
 * Each side is by the name that a kernel has in any trace of its API, in the order of first launches. Across APIs code
 * tells nothing, so kernels that share a label are paired in that order, if both sides have as many.
 */
export function pairKernels<Kernel extends Named>(
  first: ReadonlyMap<string, Kernel>,
  second: ReadonlyMap<string, Kernel>,
  isAcrossApis: boolean,
): Pair<Kernel>[] {
  if (!isAcrossApis)
    return Array.from(new Set([...first.keys(), ...second.keys()]), (key) => [first.get(key), second.get(key)]);
  const [ours, theirs] = [new Set(first.values()), new Set(second.values())];
  const pairs: Pair<Kernel>[] = [];
  for (const [ourName, theirName] of READINGS) {
    const others = withTaskCounts([...theirs], theirName);
    for (const [key, group] of withTaskCounts([...ours], ourName)) {
      const partners = others.get(key);
      if (partners?.length !== group.length) continue;
      pairs.push(...group.map((kernel, i) => [kernel, partners[i]] as const));
      for (const kernel of group) ours.delete(kernel);
      for (const kernel of partners) theirs.delete(kernel);
    }
  }
  return [
    ...pairs,
    ...Array.from(ours, (kernel) => [kernel, undefined] as const),
    ...Array.from(theirs, (kernel) => [undefined, kernel] as const),
  ];
}
