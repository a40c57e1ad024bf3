/** Follows a NaN or an infinity that came in with a launch's inputs back to the command where it began. */
import type { Catalog } from '../../../trace/catalog.ts';
import { describeEarlier } from '../../../trace/describe.ts';
import type { Command } from '../../../trace/operations.ts';
import { originsOf } from '../../../trace/origins.ts';
import { RunContents } from '../../buffers/moments.ts';
import { isNotFinite, wordsOf } from '../kernel/tagged-floats.ts';
import type { Example } from '../ledger.ts';

/** Each reads all of a launch's inputs. */
const MOST_STEPS = 64;

type Word = NonNullable<Example['cameIn']>;

/** One from each buffer that it binds. Null if some are not in the trace. */
function badInputs(catalog: Catalog, contents: RunContents, { operation, position }: Command): Word[] | null {
  const found: Word[] = [];
  for (const { resource, range } of operation.kind === 'launch' ? catalog.bindings(operation.bindingSet) : []) {
    if (!range) continue;
    const { bytes, missing } = contents.side(resource, position).read(range);
    if (missing.length > 0) return null;
    const index = wordsOf(bytes).findIndex(isNotFinite);
    if (index >= 0) found.push({ buffer: resource, offset: range.offset + 4 * index });
  }
  return found;
}

/** `position` is that of the launch that found it. Where several inputs have one, the oldest is followed. */
export function withBeginning(catalog: Catalog, run: number, position: number, example: Example): Example {
  const writerOf = ({ buffer, offset }: Word, before: number): Command[] =>
    originsOf(catalog.trace, run, buffer, { offset, size: 4 }, before).flatMap(({ command }) => command ?? []);
  const [writer] = example.cameIn ? writerOf(example.cameIn, position) : [];
  if (!writer) return example;

  const contents = new RunContents(catalog.trace, run);
  let [first, inputs] = [writer, badInputs(catalog, contents, writer)];
  for (let steps = 0; inputs?.length && steps < MOST_STEPS; steps++) {
    const before = first.position;
    const [oldest] = inputs.flatMap((word) => writerOf(word, before)).sort((a, b) => a.position - b.position);
    if (!oldest) break;
    [first, inputs] = [oldest, badInputs(catalog, contents, oldest)];
  }
  const name = (command: Command): string => describeEarlier(catalog, command);
  const isStart = inputs?.length === 0;
  const finite = isStart && first.launch !== null ? ', whose inputs were all finite' : '';
  const trail =
    first === writer
      ? finite
      : `, whose buffers already held one. That goes back ${isStart ? '' : 'at least '}to ${name(first)}${finite}`;
  return {
    ...example,
    message: `${example.message} It came from ${name(writer)}${trail}.`,
    sites: [...(example.sites ?? []), [isStart ? 'began at' : 'passed on at', first.site]],
    facts: [...(example.facts ?? []), [isStart ? 'Began in' : 'Followed back to', name(first)]],
  };
}
