/** How an analysis of a replay differs from the same analysis of the recording. */
import { diffLines } from 'diff';
import type { Changes, Coverage } from '../../shared/coverage.ts';

export const NO_CHANGES: Changes<never> = { gone: [], appeared: [], undecided: [] };

interface Likeness<Item> {
  /** The same for what counts as one item in both runs. An edit moves lines, so they are no part of it. */
  identityOf(item: Item): unknown;
  /** Of several with one identity, the nearest are paired. */
  lineOf(item: Item): number;
}

/** For each line of a text, its number after an edit, or that of what took its place. */
export function linesAfterEdit(before: string, after: string): number[] {
  let line = 1;
  return diffLines(before, after, { ignoreWhitespace: true }).flatMap(({ added, removed, count }) => {
    const first = line;
    if (!removed) line += count;
    return added ? [] : Array.from({ length: count }, (_, i) => (removed ? first : first + i));
  });
}

/** `coverage` is the replay's: an item is gone only if all of its kernel's launches were examined there. */
export function changesBetween<Item extends { readonly kernel: string | null }>(
  recorded: readonly Item[],
  replayed: readonly Item[],
  { complete, unchecked }: Coverage,
  { identityOf, lineOf }: Likeness<Item>,
): Changes<Item> {
  const byIdentity = new Map<string, Item[]>();
  for (const item of recorded) {
    const key = JSON.stringify(identityOf(item));
    if (!byIdentity.get(key)?.push(item)) byIdentity.set(key, [item]);
  }
  const pairs = replayed.flatMap((now) =>
    (byIdentity.get(JSON.stringify(identityOf(now))) ?? []).map((before) => ({
      before,
      now,
      distance: Math.abs(lineOf(before) - lineOf(now)),
    })),
  );
  const [absent, appeared] = [new Set(recorded), new Set(replayed)];
  for (const { before, now } of pairs.sort((a, b) => a.distance - b.distance)) {
    if (absent.has(before) && appeared.delete(now)) absent.delete(before);
  }
  const wasExamined = (item: Item): boolean => complete && unchecked.every(({ kernel }) => kernel !== item.kernel);
  return {
    gone: [...absent].filter(wasExamined),
    appeared: [...appeared],
    undecided: [...absent].filter((item) => !wasExamined(item)),
  };
}
