import { formatCount, plural } from '../../../../shared/format.ts';
import type { Stray } from '../../../replay/cpu/host.ts';
import { KernelFault } from '../../../replay/cpu/launch-run.ts';
import type { Site } from '../../../wgsl/lowered/program.ts';
import { capitalized, groupedBy, type Examined } from './examined.ts';

/** What a driver might give in place of zero. Large and of both signs, so that they get through a `min`, a `max` or a sum. */
const OTHER_VALUES = [12_345, -23_457];

/** Whether the output changes with what these reads give. */
function isUsed({ trial, run }: Examined, sites: ReadonlySet<Site>): boolean {
  return OTHER_VALUES.some((value) => {
    try {
      const other = trial.run({ strayValue: (site) => (sites.has(site) ? value : 0), flavour: run.options.flavour });
      return trial.firstDifference(run, other) !== undefined;
    } catch (error) {
      // A loop that no longer ends has used it.
      if (error instanceof KernelFault) return true;
      throw error;
    }
  });
}

function describe(examined: Examined, stray: Stray, matters: boolean): string {
  const { site, index, limit, highest } = stray;
  const isRead = site.kind === 'load';
  const reach = highest > index ? `, and others go up to ${formatCount(highest)}` : '';
  const wrapped = index >= 2 ** 31 ? ` That is ${index | 0} as an i32, so a subtraction has probably wrapped.` : '';
  const what =
    `${capitalized(examined.describeThread(stray))} ${isRead ? 'reads' : 'writes'} ${examined.quote(site.span)} at index ${formatCount(index)},` +
    ` where there ${limit === 1 ? 'is' : 'are'} ${plural(limit, 'element')}${reach}.${wrapped}`;
  if (!matters) return `${what} The value is discarded: the output is the same whatever such a read gives.`;
  const effect = isRead
    ? 'The value reaches the output, and is zero on some drivers and another element on others.'
    : 'Some drivers drop such a write, and others move it onto another element.';
  return `${what} ${effect} Test the index against the length first.`;
}

export function reportOutOfBounds(examined: Examined): void {
  const all = [...examined.run.host.strays.values()];
  const readsOf = (strays: readonly Stray[]): Set<Site> =>
    new Set(strays.map(({ site }) => site).filter(({ kind }) => kind === 'load'));
  const variables = groupedBy(all, ({ site }) => site.name);
  // Most such reads are discarded, and one test clears them all.
  const isAnyUsed = readsOf(all).size > 0 && isUsed(examined, readsOf(all));

  for (const [variable, strays] of variables) {
    const write = strays.find(({ site }) => site.kind !== 'load');
    const matters = !!write || (isAnyUsed && (variables.size === 1 || isUsed(examined, readsOf(strays))));
    const stray = write ?? strays[0];
    examined.report({
      kind: 'out-of-bounds',
      severity: matters ? 'error' : 'note',
      memory: stray.site.memory,
      variable,
      count: strays.reduce((sum, { count }) => sum + count, 0),
      spans: examined.spansOf(strays.map(({ site }) => site)),
      example: () => ({ message: describe(examined, stray, matters), thread: examined.threadRef(stray) }),
    });
  }
}
