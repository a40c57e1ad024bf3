/** A value that nothing wrote changes the output. That is found by giving such reads other values. */
import type { Severity } from '../../../../shared/findings.ts';
import type { Variable } from '../../../ir/ir.ts';
import { isOnlyCopied } from '../../../ir/lowered/copies.ts';
import type { Memory } from '../../../ir/lowered/program.ts';
import { bytesOf } from '../../../ir/scalars.ts';
import type { UnwrittenRead } from '../../../simulator/leftovers.ts';
import type { Race } from '../../execution/race-detector.ts';
import { capitalized, groupedBy, scalarPathIn, type Examined } from './examined.ts';

/** As floats: a NaN, which gets through a product with zero, and huge values of both signs for a `min` or a `max`. */
const FILLERS = [0xff, 0x71, 0xf1];

const memoryOf = ({ reader }: UnwrittenRead): Memory | null => ('memory' in reader ? reader.memory : null);
const variableOf = ({ reader }: UnwrittenRead): Variable =>
  ('memory' in reader ? reader.memory?.variable : reader.variable) as Variable;

/** The buffer that other values change; null if the kernel then does not end, and undefined if nothing changes. */
function changedBy({ trial, run }: Examined, reads: readonly UnwrittenRead[]): Memory | null | undefined {
  const readers = new Set(reads.map(({ reader }) => reader));
  for (const filler of FILLERS) {
    const other = trial.vary(run, { leftoverByte: (reader) => (readers.has(reader) ? filler : undefined) });
    const changed = other && trial.firstDifference(run, other);
    if (changed !== undefined) return changed;
  }
  return undefined;
}

/** A correct program may copy a whole buffer of which it uses a part, or compute on spare elements and ignore them. */
function severityOf({ trial, program }: Examined, reads: readonly [UnwrittenRead, ...UnwrittenRead[]]): Severity {
  const mask = trial.inputs.unwritten?.get(memoryOf(reads[0])?.id ?? -1);
  if (!mask) return 'error';
  const isCopy = reads.every(({ reader }) => 'memory' in reader && isOnlyCopied(program, reader));
  return isCopy && mask.includes(0) ? 'note' : 'warning';
}

function adviceFor({ program }: Examined, { space }: Variable): string {
  const { name } = program.kernel.rules;
  if (space === 'workgroup')
    return `${name} does not zero a workgroup's memory: write every element that is read, before the barrier.`;
  if (space === 'private' || space === 'function')
    return `${name} does not zero a variable: give it a value on every path.`;
  return 'A new buffer holds whatever was in its memory: fill it or upload to it first.';
}

function describe(examined: Examined, read: UnwrittenRead, changed: Memory | null): string {
  const variable = variableOf(read);
  const element = variable.name + scalarPathIn(variable.type, read.offset);
  const effect = changed ? `${changed.variable?.name} comes out different` : 'the kernel does not end';
  return (
    `${capitalized(examined.describeThread(read))} reads ${element} at line ${examined.locate(read.reader.span).line},` +
    ` and nothing has written it. With other values there, ${effect}. ${adviceFor(examined, variable)}`
  );
}

/** A read that overtakes its write is one of the `races`, and is left to them. */
export function reportUninitializedReads(examined: Examined, races: readonly Race[]): void {
  const racing = new Set<unknown>(races.flatMap(({ accesses }) => accesses.map(({ site }) => site)));
  const all = [...examined.run.leftovers.reads.values()].filter(({ reader }) => !racing.has(reader));
  // Most such reads are discarded, and one test clears them all.
  const changedByAll = all.length > 0 ? changedBy(examined, all) : undefined;
  if (changedByAll === undefined) return;
  const changed = (reads: readonly UnwrittenRead[]): Memory | null | undefined =>
    reads.length === all.length ? changedByAll : changedBy(examined, reads);
  const variables = [...groupedBy(all, variableOf).values()];
  const used = variables.filter((reads) => changed(reads) !== undefined);

  // The product of two such values changes only when both do.
  for (const reads of used.length > 0 ? used : variables) {
    const memory = memoryOf(reads[0]);
    examined.report({
      kind: 'uninitialized-read',
      severity: severityOf(examined, reads),
      memory,
      variable: variableOf(reads[0]).name,
      count: reads.reduce((sum, { count }) => sum + count, 0),
      spans: reads.flatMap(({ reader }) => ('memory' in reader ? examined.spansOf([reader]) : reader.span)),
      example: () => {
        const read = reads.find((each) => changed([each]) !== undefined) ?? reads[0];
        const outcome = changed([read]);
        return {
          message: describe(examined, read, outcome === undefined ? changedByAll : outcome),
          element: examined.element(memory, read.offset, bytesOf(read.scalar)),
          thread: examined.threadRef(read),
        };
      },
    });
  }
}
