import { packedSize } from '../../../../shared/data-type.ts';
import { formatCount, plural } from '../../../../shared/format.ts';
import { ADDRESS_GROUP } from '../../../ir/ir.ts';
import type { Stray } from '../../../simulator/host.ts';
import type { AccessSite } from '../../../ir/lowered/program.ts';
import { describeSpill, spillAt } from '../../execution/row-spill.ts';
import { areStrayReadsUsed } from '../../execution/stray-reads.ts';
import { capitalized, groupedBy, type Examined } from './examined.ts';

const isRead = ({ site }: Stray): boolean => site.kind === 'load';
const isTexel = ({ site }: Stray): boolean => site.memory?.space === 'texture';

/** For a binding that holds just the elements that were indexed, had they no padding. */
function strideHint({ trial }: Examined, { site: { memory }, highest }: Stray): string | false {
  const bound = memory && trial.inputs.bound.get(memory.id);
  const array = memory?.type.kind === 'array' && memory.type.count === null && memory.type;
  if (!array || !(bound instanceof Uint8Array)) return false;
  const packed = packedSize(array.element);
  return (
    packed < array.stride &&
    bound.length === (highest + 1) * packed &&
    `The binding would hold all ${formatCount(highest + 1)} at ${packed} bytes each, but the kernel's stride is ${array.stride}: check that the host pads them.`
  );
}

function effectOf(stray: Stray, matters: boolean, isContained: boolean, name: string): string {
  if (!isContained) return `${name} leaves that undefined: it may touch other memory, or lose the device.`;
  if (matters) {
    return isRead(stray)
      ? 'The output depends on the value, which is zero on some drivers and another element on others.'
      : 'Some drivers drop such a write, and others move it onto another element.';
  }
  return isRead(stray)
    ? 'The value is discarded: the output stayed the same with other values in its place.'
    : `${name} drops such a write.`;
}

function adviceFor({ trial }: Examined, { site, index }: Stray, unit: string): string {
  if ((index | 0) < 0) return `Test that the ${unit} cannot go below zero.`;
  if (site.memory?.space === 'workgroup' || site.memory?.space === 'local')
    return 'Make the array larger, or test the index against its length first.';
  const spill = spillAt(trial, site);
  return spill
    ? `Test the index first, and each coordinate too unless rows are meant to overlap: ${describeSpill(spill)}.`
    : `Test the ${unit} against the length first.`;
}

function describe(examined: Examined, stray: Stray, matters: boolean, isContained: boolean): string {
  const { site, index, limit, highest } = stray;
  const [unit, item] = isTexel(stray) ? ['coordinate', 'texel'] : ['index', 'element'];
  const reach = highest > index && index >= 0 ? `, and other accesses reach ${formatCount(highest)}` : '';
  const isBelowZero = (index | 0) < 0;
  const where =
    stray.where ??
    `at ${unit} ${formatCount(index)}, where there ${limit === 1 ? 'is' : 'are'} ${plural(limit, item)}${reach}`;
  const sentences = [
    `${capitalized(examined.describeThread(stray))} ${isRead(stray) ? 'reads' : 'writes'} ${examined.quote(site.span)} ${where}.`,
    isBelowZero &&
      index > 0 &&
      `That is ${formatCount(index | 0)} as a signed integer, so a subtraction has probably wrapped.`,
    effectOf(stray, matters, isContained, examined.program.kernel.rules.name),
    matters && !stray.where && (strideHint(examined, stray) || adviceFor(examined, stray, unit)),
  ];
  return sentences.filter(Boolean).join(' ');
}

function isInBoundBuffer({ site: { memory } }: Stray): boolean {
  return (memory?.space === 'storage' || memory?.space === 'uniform') && memory.variable?.slot?.group !== ADDRESS_GROUP;
}

export function reportOutOfBounds(examined: Examined, hasRace: boolean): void {
  const { trial, run } = examined;
  const all = [...run.host.strays.values()];
  const reads = all.filter(isRead);
  // In one order a race may drop a value that another keeps.
  const backward = hasRace && reads.length > 0 && run.hasEnded ? trial.vary(run, { seed: 2, flavour: {} }) : null;
  const areUsed = (strays: readonly Stray[]): boolean => {
    const sites = new Set<AccessSite>(strays.map(({ site }) => site));
    return sites.size > 0 && [run, backward].some((each) => each && areStrayReadsUsed(trial, each, sites));
  };
  // Most such reads are discarded, and one test clears them all.
  const isAnyUsed = areUsed(reads);
  const isUsed = (strays: readonly Stray[]): boolean =>
    isAnyUsed && (strays.length === reads.length || areUsed(strays));
  const variables = groupedBy(all, ({ site }) => site.name);
  const used = new Set([...variables.values()].filter((strays) => isUsed(strays.filter(isRead))));

  for (const [variable, strays] of variables) {
    const write = strays.find((stray) => !isRead(stray) && !isTexel(stray));
    // The product of two such reads changes only when both do.
    const isReadUsed = used.size > 0 ? used.has(strays) : isAnyUsed && strays.some(isRead);
    const isContained =
      trial.program.kernel.rules.outOfBounds === 'contained' || (strays.every(isInBoundBuffer) && examined.isRobust);
    const matters = !!write || isReadUsed || !isContained;
    const example = (): Stray =>
      write ?? (isReadUsed ? strays.find((stray) => isRead(stray) && isUsed([stray])) : undefined) ?? strays[0];
    examined.report({
      kind: 'out-of-bounds',
      severity: matters ? 'error' : 'note',
      memory: strays[0].site.memory,
      variable,
      count: strays.reduce((sum, { count }) => sum + count, 0),
      spans: examined.spansOf(strays.map(({ site }) => site)),
      example: () => {
        const stray = example();
        return { message: describe(examined, stray, matters, isContained), thread: examined.threadRef(stray) };
      },
    });
  }
}
