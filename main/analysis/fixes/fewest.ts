/** The lightest set of items that is enough, where adding an item never hurts and each question is costly. */

type WeightOf<Item> = (item: Item) => number;

/** The lightest that has an item of each list. Lists are sorted by weight. */
function lightestCover<Item>(lists: readonly (readonly Item[])[], weightOf: WeightOf<Item>): Item[] {
  let best = { items: [] as Item[], weight: Infinity };
  const extend = (items: Item[], weight: number): void => {
    const open = lists.filter((list) => !list.some((item) => items.includes(item)));
    const seen = new Set<Item>();
    let least = weight;
    // Lists that share no item each need one of their own.
    for (const list of open) {
      if (list.some((item) => seen.has(item))) continue;
      for (const item of list) seen.add(item);
      least += weightOf(list[0] as Item);
    }
    if (least >= best.weight) return;
    if (open.length === 0) best = { items, weight };
    for (const item of open[0] ?? []) extend([...items, item], weight + weightOf(item));
  };
  extend([], 0);
  return best.items;
}

/** All of `items` together must be enough. Each guess that falls short gives a list of which one is needed. */
export function fewest<Item>(
  items: readonly Item[],
  weightOf: WeightOf<Item>,
  isEnough: (chosen: readonly Item[]) => boolean,
): Item[] {
  const needs: Item[][] = [];
  for (;;) {
    const guess = lightestCover(needs, weightOf);
    if (isEnough(guess)) return guess;
    const useless = [...guess];
    const sort = (rest: readonly Item[]): Item[] => {
      if (!isEnough([...useless, ...rest])) {
        useless.push(...rest);
        return [];
      }
      const half = rest.length >> 1;
      return half === 0 ? [...rest] : [...sort(rest.slice(0, half)), ...sort(rest.slice(half))];
    };
    needs.push(sort(items.filter((item) => !guess.includes(item))).sort((a, b) => weightOf(a) - weightOf(b)));
    needs.sort((a, b) => a.length - b.length);
  }
}
