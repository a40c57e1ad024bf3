/** The items of a list in a user's JSON file. jsonc-parser's own removal takes the neighbours' comments too. */
import { createScanner, getNodeValue, type Node } from 'jsonc-parser';
import { parseJsonTree } from './commented-json.ts';

function endOf({ offset, length }: Node): number {
  return offset + length;
}

export function itemTexts(text: string, name: string): { text: string; value: unknown }[] {
  const items = parseJsonTree(text, name)?.children ?? [];
  return items.map((item) => ({ text: text.slice(item.offset, endOf(item)), value: getNodeValue(item) as unknown }));
}

/** Where the comma after an item is, if it has one. */
function commaAfter(text: string, item: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(endOf(item));
  scanner.scan();
  return text[scanner.getTokenOffset()] === ',' ? scanner.getTokenOffset() : undefined;
}

function withoutCharacter(text: string, at: number | undefined): string {
  return at === undefined ? text : text.slice(0, at) + text.slice(at + 1);
}

/** Takes out the item, one comma, and a line that this leaves blank. Every comment around it stays. */
export function withoutItem(text: string, name: string, index: number): string {
  const items = parseJsonTree(text, name)?.children ?? [];
  const [item, previous] = [items[index], items[index - 1]];
  if (!item) return text;
  const comma = commaAfter(text, item);
  const before = withoutCharacter(
    text.slice(0, item.offset),
    comma === undefined && previous ? commaAfter(text, previous) : undefined,
  );
  const after = withoutCharacter(text, comma).slice(endOf(item));
  const [indent, rest] = [/(?<=\n)[ \t]*$/.exec(before), /^[ \t]*\r?\n/.exec(after)];
  return indent && rest ? before.slice(0, indent.index) + after.slice(rest[0].length) : before + after;
}
