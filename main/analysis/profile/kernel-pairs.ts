/** Which kernel of one recording is which of another. */
import { labelOfKernel } from '../../../shared/kernel-label.ts';

/** With NaN for a launch that has no time. */
export interface Launched {
  readonly name: string;
  readonly times: number[];
}

type Pair = readonly [Launched | undefined, Launched | undefined];
type Reading = (name: string) => string;

const TASK = /\.\d+$/;

/** `step.0` for `Solver.step.0`: one API may be told the class, and another not. */
const unqualified: Reading = (name) =>
  labelOfKernel(name).replace(/^(\w+\.)+?(?=(?!grad\b|dual\b)[a-z_]\w*(\.grad|\.dual)?(\.\d+)?$)/i, '');

/** Two classes that are both named are not the same. */
const READINGS = [
  [labelOfKernel, labelOfKernel],
  [labelOfKernel, unqualified],
  [unqualified, labelOfKernel],
] as const;

/** By the name of the whole kernel, and then of its task. */
function tasksOf(kernels: Iterable<Launched>, read: Reading): Map<string, Map<string, Launched[]>> {
  const wholes = new Map<string, Map<string, Launched[]>>();
  for (const kernel of kernels) {
    const task = read(kernel.name);
    const tasks = wholes.get(task.replace(TASK, '')) ?? new Map<string, Launched[]>();
    wholes.set(task.replace(TASK, ''), tasks.set(task, [...(tasks.get(task) ?? []), kernel]));
  }
  return wholes;
}

/** Undefined unless they are the tasks of one kernel, each launched once for each of its calls. */
function summed(tasks: ReadonlyMap<string, readonly Launched[]>): Launched | undefined {
  const all = [...tasks.values()].flat();
  const [{ name, times }] = all as [Launched];
  if (all.length > tasks.size || all.some((task) => task.times.length !== times.length)) return undefined;
  return {
    name: all.length > 1 ? `${labelOfKernel(name).replace(TASK, '')} (${all.length} tasks)` : name,
    times: times.map((_, i) => all.reduce((sum, task) => sum + (task.times[i] as number), 0)),
  };
}

/**
 * Each side is by the name that a kernel has in any trace of its API, in the order of first launches. Across APIs code
 * tells nothing, so kernels that share a label are paired in that order, if both sides have as many. A kernel that is
 * split into more tasks on one side is compared whole.
 */
export function pairKernels(
  first: ReadonlyMap<string, Launched>,
  second: ReadonlyMap<string, Launched>,
  isAcrossApis: boolean,
): Pair[] {
  if (!isAcrossApis)
    return Array.from(new Set([...first.keys(), ...second.keys()]), (key) => [first.get(key), second.get(key)]);
  const [ours, theirs] = [new Set(first.values()), new Set(second.values())];
  const pairs: Pair[] = [];
  const settle = (made: readonly Pair[], used: readonly Launched[]): void => {
    pairs.push(...made);
    for (const kernel of used) for (const side of [ours, theirs]) side.delete(kernel);
  };
  for (const [readOurs, readTheirs] of READINGS) {
    const wholes = tasksOf(theirs, readTheirs);
    for (const [whole, tasks] of tasksOf(ours, readOurs)) {
      const others = wholes.get(whole);
      if (others?.size === tasks.size) {
        for (const [task, group] of tasks) {
          const partners = others.get(task);
          if (partners?.length === group.length)
            settle(
              group.map((kernel, i) => [kernel, partners[i]]),
              [...group, ...partners],
            );
        }
      } else if (others) {
        const pair = [summed(tasks), summed(others)] as const;
        if (pair.every(Boolean)) settle([pair], [...tasks.values(), ...others.values()].flat());
      }
    }
  }
  return [
    ...pairs,
    ...Array.from(ours, (kernel) => [kernel, undefined] as const),
    ...Array.from(theirs, (kernel) => [undefined, kernel] as const),
  ];
}
