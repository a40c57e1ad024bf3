/** `unused-grid-axis`. */
import { formatCount, plural } from '../../../../shared/format.ts';
import { flowsOf } from '../../../ir/lowered/flows.ts';
import { everyInstruction, type Input, type Program } from '../../../ir/lowered/program.ts';
import { nodesOf } from '../../../ir/walk.ts';
import type { Trial } from '../../execution/trial.ts';
import { listed, type Examined } from './examined.ts';

const AXES = [0, 1, 2] as const;
const known = new WeakMap<Program, { readonly groups: readonly boolean[]; readonly hasThreadId: boolean }>();

function idsUsedBy(program: Program): NonNullable<ReturnType<typeof known.get>> {
  let ids = known.get(program);
  if (ids) return ids;
  const flows = flowsOf(program);
  const inputs = [...everyInstruction(program.body)].filter((instruction) => instruction.op === 'input');
  const isUsed = (wanted: (input: Input, axis: number) => boolean): boolean => {
    const targets = inputs.filter(({ input, axis }) => wanted(input, axis)).map(({ target }) => target);
    return [...flows.from(targets)].some((holder) => flows.used.has(holder));
  };
  const groups = AXES.map((own) => isUsed((input, axis) => input === 'workgroup_id' && axis === own));
  known.set(
    program,
    (ids = { groups, hasThreadId: isUsed((input) => input.startsWith('local_') || input === 'seat') }),
  );
  return ids;
}

/** Those along which workgroups do the same. With an atomic in a buffer, each may draw other work or add its share. */
export function repeatedAxes({ program, inputs: { grid }, written }: Trial): number[] {
  const hasUpdates = program.sites.some(({ kind, memory }) => kind === 'update' && memory?.space === 'storage');
  if (grid.every((size) => size <= 1) || grid.includes(0) || written.length === 0 || hasUpdates) return [];
  const { groups, hasThreadId } = idsUsedBy(program);
  return hasThreadId || groups.includes(true) ? AXES.filter((axis) => grid[axis] > 1 && !groups[axis]) : [];
}

/** The kernel tells workgroups apart along another axis, so whatever they do twice is down to this one. */
export function isFoldedGrid(trial: Trial): boolean {
  return repeatedAxes(trial).length > 0 && idsUsedBy(trial.program).groups.includes(true);
}

export function reportUnusedAxes(examined: Examined): void {
  const { trial, program } = examined;
  const axes = repeatedAxes(trial);
  if (axes.length === 0) return;
  const { grid } = trial.inputs;
  const names = listed(axes.map((axis) => 'xyz'.charAt(axis)));
  const times = axes.reduce((product, axis) => product * (grid[axis] ?? 1), 1);
  const ids = nodesOf(program.kernel.entryPoint.body, true).filter(
    (node) => node.kind === 'input' && node.input.endsWith('_id'),
  );
  const advice = isFoldedGrid(trial)
    ? 'If the host folds a long grid, unfold it in the kernel: group.x + groups.x * (group.y + groups.y * group.z).'
    : "Add the workgroup's id to the index, or launch one workgroup.";
  const shape = grid.map(formatCount).join(' x ');
  examined.report({
    kind: 'unused-grid-axis',
    severity: 'warning',
    memory: null,
    variable: null,
    spans: ids.map(({ span }) => span),
    example: () => ({
      message: `The grid is ${shape}, and the kernel never uses its workgroup's place along ${names}, so each does what ${plural(times - 1, 'other')} ${times > 2 ? 'do' : 'does'}. ${advice}`,
      facts: AXES.map((axis) => [
        `Along ${'xyz'.charAt(axis)}`,
        `${plural(grid[axis], 'workgroup')}${axes.includes(axis) ? ', not told apart' : ''}`,
      ]),
    }),
  });
}
