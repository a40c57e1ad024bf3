import type { RacePicture } from '../../shared/findings.ts';

export type RaceRow = { readonly line: number } & (
  | { readonly kind: 'access'; readonly side: 0 | 1 }
  | { readonly kind: 'barrier'; readonly name: string; readonly isWeak: boolean; readonly effect: string }
  | { readonly kind: 'missing'; readonly name: string }
  | { readonly kind: 'wrap' }
);

const LACKS = {
  'other-workgroup': 'orders one workgroup only',
  'other-memory': 'is for other memory',
  'subgroup-only': 'orders one subgroup only',
  skipped: 'is skipped by this workgroup',
};

/** One that lies between the two lines and orders their memory was passed at other times, or there would be no race. */
function barrierRow({ line, name, lack }: RacePicture['barriers'][number], isBetween: boolean): RaceRow {
  const effect = lack ? LACKS[lack] : isBetween ? 'is not passed between these two' : 'orders this memory';
  return { kind: 'barrier', line, name, isWeak: !!lack || isBetween, effect };
}

/** From top to bottom as the threads run: the two accesses, what lies between, and the nearest barrier on each side. */
export function raceRows({ accesses, barriers, missing }: RacePicture): RaceRow[] {
  const wraps = missing?.wraps ?? false;
  const [early, late] = wraps ? ([1, 0] as const) : ([0, 1] as const);
  // An access in a called function has its place in the order at the call, which is what `missing` names.
  const from = missing?.afterLine ?? accesses[early].line;
  const to = missing?.beforeLine ?? accesses[late].line;
  const within = (after: number, before: number, isBetween = false): RaceRow[] =>
    barriers
      .filter(({ line }) => line > after && line < before)
      .sort((a, b) => a.line - b.line)
      .map((barrier) => barrierRow(barrier, isBetween));
  const gap: RaceRow[] = missing ? [{ kind: 'missing', line: from, name: missing.name }] : [];
  const between: RaceRow[] = wraps ? [...gap, { kind: 'wrap', line: to }] : [...within(from, to, true), ...gap];
  return [
    ...within(wraps ? to : 0, from).slice(-1),
    { kind: 'access', side: early, line: accesses[early].line },
    ...between,
    { kind: 'access', side: late, line: accesses[late].line },
    ...within(to, Infinity).slice(0, 1),
  ];
}
