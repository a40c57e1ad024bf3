/** `infinity-origin`. */
import { formatScalar } from '../../../../shared/scalars.ts';
import { flowsOf } from '../../../ir/lowered/flows.ts';
import type { Memory } from '../../../ir/lowered/program.ts';
import { isSameSpan } from '../../../ir/source.ts';
import type { LaunchRun } from '../../../simulator/launch-run.ts';
import type { Trial } from '../../execution/trial.ts';
import { groupedBy, listed, scalarPathIn, type Examined } from './examined.ts';
import {
  computesIn,
  F16,
  F32,
  mayGet,
  nansReaching,
  operationAt,
  withFiniteInputs,
  type Reached,
} from './tagged-floats.ts';

/** Masks are written as such values, and mean "as good as infinite". */
const LEAST_SENTINEL = 1e9;

const isInfinite = (word: number | undefined): boolean => ((word ?? 0) & F32.mask) === F32.infinity;

/** One that the launch wrote. */
function hasFreshInfinity(trial: Trial, { views }: LaunchRun, memory: Memory): boolean {
  const { id, type } = memory;
  const before = trial.inputs.bound.get(id);
  const { int, half } = views[id] ?? {};
  if (type.kind === 'texture' || !int || !half || !(before instanceof Uint8Array)) return false;
  const old = new DataView(before.buffer, before.byteOffset, before.length);
  for (let i = 0; i < int.length; i++) if (isInfinite(int[i]) && int[i] !== old.getInt32(4 * i, true)) return true;
  for (let i = 0, end = mayGet(trial, memory, 'f16') ? half.length : 0; i < end; i++)
    if (((half[i] as number) & F16.mask) === F16.infinity && half[i] !== old.getUint16(2 * i, true)) return true;
  return false;
}

/** It is worked out from constants alone, which is how WGSL has to spell one. */
function isSpelled({ program }: Trial, { span }: Reached): boolean {
  const flows = flowsOf(program);
  const own = flows.operations.filter((operation) => isSameSpan(operation.span, span));
  const computed = new Set<object>(flows.operations.map(({ target }) => target));
  return [...flows.into(own.map(({ target }) => target))].every((holder) => 'value' in holder || computed.has(holder));
}

function judge(trial: Trial, { origin: { operands }, span }: Reached): { isMeant: boolean; advice: string } {
  const operation = operationAt(trial, span);
  if (operation.startsWith('log'))
    return {
      isMeant: true,
      advice: 'That is right for the logarithm of a probability; otherwise bound the argument with max.',
    };
  if (operands.some((operand, i) => operand === 0 && (i > 0 || operation !== '/')))
    return { isMeant: false, advice: 'Test for zero first, or bound the value with max.' };
  if (/^(exp|sinh|cosh|pow)/.test(operation))
    return { isMeant: false, advice: 'Bound its argument, as by subtracting the largest first.' };
  const isMask = operands.some((operand) => operand <= -LEAST_SENTINEL);
  const wider = computesIn(trial, 'f16') ? 'f16 ends at 65,504: work in f32, or scale' : 'Scale';
  return {
    isMeant: isMask,
    advice: isMask ? 'That is harmless if the value is a mask.' : `${wider} the values down first.`,
  };
}

export function reportInfinityOrigins(examined: Examined): void {
  const { trial, run } = examined;
  if (!computesIn(trial, 'f32') && !computesIn(trial, 'f16')) return;
  const spoiled = trial.written.filter((memory) => hasFreshInfinity(trial, run, memory));
  if (spoiled.length === 0) return;
  // An element that an infinite input spoils anyway is not the fault of one that was made on the way.
  const finite = withFiniteInputs(trial, (changed) => changed.run()) ?? run;
  const isSpoiled = ({ id }: Memory, word: number): boolean =>
    [run, finite].every(({ views }) => isInfinite(views[id]?.int[word]));
  const reached = nansReaching(trial, isSpoiled).filter(
    ({ origin, memory }) =>
      !Number.isNaN(origin.result) && spoiled.includes(memory) && hasFreshInfinity(trial, finite, memory),
  );

  for (const [memory, all] of groupedBy(reached, (each) => each.memory)) {
    const firsts = Array.from(groupedBy(all, ({ origin }) => origin.operation).values(), ([first]) => first).filter(
      (each) => !isSpelled(trial, each),
    );
    const first = firsts.find((each) => !judge(trial, each).isMeant) ?? firsts[0];
    if (!first) continue;
    const { origin, span, offset } = first;
    const { isMeant, advice } = judge(trial, first);
    const operands = listed(origin.operands.map((operand) => formatScalar(operand, 'f32')));
    const place = `${memory.variable?.name}${offset === null ? '' : scalarPathIn(memory.type, offset)}`;
    examined.report({
      kind: 'infinity-origin',
      severity: isMeant ? 'note' : 'warning',
      memory,
      variable: memory.variable?.name ?? null,
      count: all.reduce((sum, { count }) => sum + count, 0),
      spans: firsts.map((each) => each.span),
      example: () => ({
        message: `${examined.quote(span)} makes ${origin.result} from ${operands} in ${examined.describeThread(origin)}, and it reaches ${place}. ${advice}`,
        element: offset === null ? null : examined.element(memory, offset, 4),
        thread: examined.threadRef(origin),
        facts: [
          ['Operation', examined.quote(span).slice(1, -1)],
          ['Operands', operands],
          ['Result', String(origin.result)],
          ['Reaches', place],
        ],
      }),
    });
  }
}
