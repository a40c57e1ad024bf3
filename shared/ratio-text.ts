/** How the terminal and the app word a profile's ratios, and how far they hold. */
import type { BackendProfile, Profile, Ratio } from './profile.ts';

const MOST_DOUBTS = 6;

export function nameOfVariant({ backend, edited }: Ratio['of']): string {
  return edited ? `${backend}, edited` : backend;
}

export function titleOfRatio({ of, to }: Ratio): string {
  if (of.backend === to.backend) return `The edit, on ${of.backend}`;
  return `${of.backend}${of.beneath ? ` on ${of.beneath}` : ''} against ${to.backend}${of.edited ? ', edited' : ''}`;
}

/** `ratio` is the time of `of` over that of `to`. */
export function describeSpeedup(
  { ratio, withinNoise }: Pick<Ratio, 'ratio' | 'withinNoise'>,
  [of, to]: readonly [string, string],
): string {
  if (ratio === null) return 'withheld';
  if (withinNoise) return 'no measurable difference';
  return `${ratio > 1 ? to : of} is ${Math.max(ratio, 1 / ratio).toFixed(2)}x faster`;
}

export function describeRatio(ratio: Ratio): string {
  const { of, to } = ratio;
  const nameOf = ({ backend, edited }: Ratio['of']): string =>
    of.backend === to.backend ? (edited ? 'the edit' : 'the original') : backend;
  return describeSpeedup(ratio, [nameOf(of), nameOf(to)]);
}

export function describeOutputs({ matchesRecording }: BackendProfile): string {
  if (matchesRecording === null) return 'outputs not verified';
  return matchesRecording ? 'outputs verified' : 'outputs not verified, so no ratio is given';
}

/** Whether the recording bears a variant's times out, in a sentence. */
export function describeTimeCheck({ kernels }: Profile, { backend, edited }: Ratio['of']): string {
  const own = kernels.filter((kernel) => kernel.backend === backend && kernel.edited === edited);
  const held = own.filter(({ recordedNs }) => recordedNs !== null).length;
  if (held === 0) return 'These times were not held against recorded ones.';
  return `The times of ${held === own.length ? 'every kernel' : `${held} of ${own.length} kernels`} were held against the recorded ones, which include the first use of kernels and buffers.`;
}

/** Why times are in doubt and ratios withheld, in sentences. */
export function describeDoubts({ kernels, ratios }: Profile): string[] {
  const doubts = kernels.flatMap(({ name, doubt, ...variant }) =>
    doubt === null ? [] : doubtAbout(name, variant, doubt),
  );
  const withheld = new Set(ratios.flatMap(({ withheld }) => withheld ?? []));
  const all = [
    ...Array.from(withheld, (reason) => `Ratio withheld: ${reason}.`),
    ...doubts.filter((doubt) => !withheld.has(doubt)).map((doubt) => `In doubt: ${doubt}.`),
  ];
  const more = all.length - MOST_DOUBTS;
  return more > 0 ? [...all.slice(0, MOST_DOUBTS), `And ${more} more, which \`profile --stored --json\` lists.`] : all;
}

export function doubtAbout(kernel: string, variant: Ratio['of'], doubt: string): string {
  return `for ${kernel} on ${nameOfVariant(variant)}, ${doubt}`;
}
