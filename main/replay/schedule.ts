/** The one scheduler: turns the recording and a sync mode into steps that any backend can run. */
import type { AddedCall, SyncMode } from '../../shared/replay.ts';
import type { Catalog } from '../trace/catalog.ts';
import { writablePairs } from '../trace/overlap.ts';
import { OverwrittenUploads } from '../trace/overwritten-uploads.ts';
import { commandsOf, positionsOf } from '../trace/commands.ts';
import { END_OF_RUN } from '../trace/contents.ts';
import type { Command, Launch } from '../trace/operations.ts';
import { RECORDING } from '../trace/runs.ts';
import { withAddedCalls } from './added-calls.ts';
import { withAdjustments, type Adjustments } from './adjustments.ts';
import { restyled, type Style } from './launch-styles.ts';
import { onlyOrders, withBarriers, withWaitsAsBarriers, type BarrierChanges } from './recorded-sync.ts';
import { direct, MOST_COMMANDS, waitAfter, type Step } from './steps.ts';
import { UploadSwapper } from './upload-swapper.ts';

/** An edited kernel and its bindings, by `substituteKey` of the launch that it stands in for. */
export type Substitutes = ReadonlyMap<string, Pick<Launch, 'kernel' | 'bindingSet'>>;

export interface Plan {
  readonly sync: SyncMode;
  readonly substitutes: Substitutes;
  readonly adjustments?: Adjustments;
  readonly addedCalls?: readonly AddedCall[];
  /** Runs the submits that the API refused only because a launch binds one buffer twice. */
  readonly runsAliased?: boolean;
  /** For timing the recording with fewer or narrower barriers. */
  readonly barriers?: BarrierChanges;
  /** For timing, in place of the sync mode's own batching. */
  readonly style?: Style;
  /** The recording's position at which to stop. */
  readonly end?: number;
}

export function substituteKey({ kernel, bindingSet }: Launch): string {
  return `${kernel} ${bindingSet}`;
}

/** Gathers commands into submits for as long as they belong together. */
function* grouped(commands: Iterable<Command>, together: (a: Command, b: Command) => boolean): Generator<Step> {
  let open: Command[] = [];
  let continues = false;
  for (const command of commands) {
    const last = open.at(-1);
    const belongs = last !== undefined && command.submit !== null && together(last, command);
    if (last && (!belongs || open.length === MOST_COMMANDS)) {
      yield { kind: 'submit', commands: open, continues };
      [open, continues] = [[], belongs];
    }
    if (command.submit === null) yield direct(command);
    else open.push(command);
  }
  if (open.length > 0) yield { kind: 'submit', commands: open, continues };
}

function revived(command: Command): Command {
  return { ...command, status: 'ran', reason: null };
}

/** An edit may be the cure for a refused submit, so one that has an edited kernel gets another try. */
function withSubstitutes(step: Step, substitutes: Substitutes): Step {
  if (step.kind === 'direct' || substitutes.size === 0) return step;
  const edited = step.commands.map((command) => {
    const { operation } = command;
    const substitute = operation.kind === 'launch' && substitutes.get(substituteKey(operation));
    return substitute ? { ...command, operation: { ...operation, ...substitute } } : command;
  });
  const isRetried = edited.some((command, i) => command.status === 'refused' && command !== step.commands[i]);
  return { ...step, commands: isRetried ? edited.map(revived) : edited };
}

export function isAliased(catalog: Catalog, { operation }: Command): boolean {
  if (operation.kind !== 'launch' || catalog.object(operation.kernel)?.error !== null) return false;
  return writablePairs(catalog.bindings(operation.bindingSet)).length > 0;
}

function withAliased(catalog: Catalog, step: Step): Step {
  const refused = step.commands.filter(({ status }) => status === 'refused');
  const runs = step.kind === 'submit' && refused.length > 0 && refused.every((command) => isAliased(catalog, command));
  return runs ? { ...step, commands: step.commands.map(revived) } : step;
}

function* asRecorded(
  catalog: Catalog,
  { sync, substitutes, adjustments, addedCalls = [], runsAliased, barriers }: Plan,
  start: number,
  end: number,
): Generator<Step> {
  const recorded = commandsOf(catalog.trace, RECORDING, start, end);
  const changes = sync === 'none' ? sync : barriers;
  const commands = changes ? withBarriers(recorded, changes) : recorded;
  const steps = grouped(commands, (a, b) => a.submit === b.submit);
  for (const step of withAddedCalls(catalog.api, steps, addedCalls)) {
    yield withAdjustments(withSubstitutes(runsAliased ? withAliased(catalog, step) : step, substitutes), adjustments);
  }
}

/** The waits order everything, so the program's own barriers, signals and awaits are left out. */
function* syncEach(catalog: Catalog, steps: Iterable<Step>): Generator<Step> {
  const uploads = new OverwrittenUploads();
  const swapper = new UploadSwapper();
  const isWaitedFor = ({ launch, status }: Command): boolean =>
    status === 'ran' && (launch !== null || !catalog.api.impliesBarriers);
  for (const step of steps) {
    if (step.kind === 'direct' || !step.continues) yield* Array.from(swapper.restore(), direct);
    for (const command of step.commands) {
      if (onlyOrders(command.operation)) continue;
      const uses = catalog.uses(command.operation);
      const missed = uploads.add(command, uses);
      if (step.kind === 'direct') yield command.operation.kind === 'wait' ? waitAfter(command) : step;
      else {
        if (command.status === 'ran') yield* Array.from(swapper.before(uses, missed), direct);
        yield { kind: 'submit', commands: [command], continues: false };
        if (isWaitedFor(command)) yield waitAfter(command);
      }
    }
  }
  yield* Array.from(swapper.restore(), direct);
}

/** Outside a submit, a copy hands one resource's bytes to another, so it keeps its place. */
function isInOrder({ operation }: Command): boolean {
  return operation.kind === 'copy';
}

function* batched(catalog: Catalog, plan: Plan, end: number): Generator<Step> {
  const { trace } = catalog;
  let start = 0;
  for (const readback of [...positionsOf(trace, RECORDING, 'readback').filter((at) => at < end), end]) {
    const lastWaits = new Map<number, Command>();
    for (const command of commandsOf(trace, RECORDING, start, readback)) {
      if (command.operation.kind === 'wait') lastWaits.set(command.device, command);
      else if (command.submit === null && !isInOrder(command)) yield direct(command);
    }
    const steps = withWaitsAsBarriers(catalog.api, asRecorded(catalog, plan, start, readback));
    const submitted = function* (): Generator<Command> {
      for (const step of steps) if (step.kind === 'submit' || isInOrder(step.commands[0])) yield* step.commands;
    };
    yield* grouped(submitted(), (a, b) => a.device === b.device);
    for (const wait of lastWaits.values()) yield waitAfter(wait);
    start = Math.min(end, readback + 1);
    yield* asRecorded(catalog, plan, readback, start);
  }
}

/** Launches come in the recording's order under every mode. Implied barriers are the backend's to drop. */
export function schedule(catalog: Catalog, plan: Plan): Generator<Step> {
  const end = plan.end ?? END_OF_RUN;
  if (plan.style) return restyled(catalog, schedule(catalog, { ...plan, style: undefined }), plan.style);
  if (plan.sync === 'batched') return batched(catalog, plan, end);
  const steps = asRecorded(catalog, plan, 0, end);
  return plan.sync === 'each' ? syncEach(catalog, steps) : steps;
}
