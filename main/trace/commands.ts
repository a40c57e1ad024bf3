/** The queue's side of a run: its commands in order, and the barriers implied between them. */
import { UserError } from '../../shared/errors.ts';
import type { Hazard, KernelTotal } from '../../shared/model.ts';
import type { Range } from '../../shared/ranges.ts';
import { kernelNames } from './kernel-names.ts';
import type { Command, Launch, Operation } from './operations.ts';
import { getRun } from './runs.ts';
import { parseStored } from './stored-json.ts';
import type { Trace } from './trace.ts';

export interface ImpliedBarrier {
  /** The earlier command's position. */
  readonly waitsOn: number;
  readonly hazard: Hazard;
  readonly resource: number;
  readonly range: Range | null;
}

export type LaunchCommand = Command<Launch> & { readonly launch: number };

type CommandRow = Omit<Command, 'operation'> & { operation: string };

/** The commands that only order others, as SQL. */
export const SYNC_KINDS = "('barrier', 'signal', 'await')";

const PAGE_ROWS = 1024;
const SELECT_COMMANDS = `SELECT position, operation, device, submit, call, site, status, reason, launch,
  start_ns AS startNs, duration_ns AS durationNs FROM commands`;

function parseCommand(row: CommandRow): Command {
  return { ...row, operation: parseStored(row.operation) as Operation };
}

export function addCommand(trace: Trace, run: number, command: Command): void {
  const { position, operation, device, submit, call, site, status, reason, launch, startNs, durationNs } = command;
  const [kernel, bindingSet] = operation.kind === 'launch' ? [operation.kernel, operation.bindingSet] : [null, null];
  trace
    .sql('INSERT INTO commands VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)')
    .run(
      [run, position, operation.kind, device, submit, call, site, status, reason, launch, kernel, bindingSet],
      [startNs, durationNs, JSON.stringify(operation)],
    );
}

export function setCommandTime(trace: Trace, run: number, position: number, startNs: number, durationNs: number): void {
  trace
    .sql('UPDATE commands SET start_ns = ?, duration_ns = ? WHERE run = ? AND position = ?')
    .run(startNs, durationNs, run, position);
}

export function setCommandStart(trace: Trace, run: number, position: number, startNs: number): void {
  trace.sql('UPDATE commands SET start_ns = ? WHERE run = ? AND position = ?').run(startNs, run, position);
}

/** The last `most` barriers, signals and waits between two positions, in order, and how many there are. */
export function syncBetween(
  trace: Trace,
  run: number,
  after: number,
  before: number,
  most: number,
): { commands: Command[]; count: number } {
  const where = `WHERE run = ? AND position > ? AND position < ? AND (kind IN ${SYNC_KINDS} OR kind = 'wait')`;
  const rows = trace
    .sql<CommandRow>(`${SELECT_COMMANDS} ${where} ORDER BY position DESC LIMIT ?`)
    .all(run, after, before, most);
  const count = trace.value<number>(`SELECT count(*) FROM commands ${where}`, run, after, before) ?? 0;
  return { commands: rows.reverse().map(parseCommand), count };
}

export function getCommand(trace: Trace, run: number, position: number): Command {
  const row = trace.sql<CommandRow>(`${SELECT_COMMANDS} WHERE run = ? AND position = ?`).get(run, position);
  if (!row) throw new UserError(`${trace.path} is damaged: run ${run} has no command at position ${position}.`);
  return parseCommand(row);
}

/** A page at a time, so that no lock is held while the caller works. `end` is exclusive. */
export function* commandsOf(trace: Trace, run: number, start = 0, end = Number.MAX_SAFE_INTEGER): Generator<Command> {
  const page = trace.sql<CommandRow>(
    `${SELECT_COMMANDS} WHERE run = ? AND position >= ? AND position < ? ORDER BY position LIMIT ${PAGE_ROWS}`,
  );
  for (let next: number | undefined = start; next !== undefined;) {
    const rows = page.all(run, next, end);
    for (const row of rows) yield parseCommand(row);
    next = rows[PAGE_ROWS - 1]?.position;
    if (next !== undefined) next++;
  }
}

export function* launchesOf(trace: Trace, run: number): Generator<LaunchCommand> {
  for (const command of commandsOf(trace, run)) if (command.launch !== null) yield command as LaunchCommand;
}

/** Of the launches that ran, one for each kernel and binding set. */
export function distinctLaunches(trace: Trace, run: number): LaunchCommand[] {
  return trace
    .sql<CommandRow>(
      `${SELECT_COMMANDS} WHERE run = ? AND kind = 'launch' AND status = 'ran' GROUP BY kernel, binding_set`,
    )
    .all(run)
    .map((row) => parseCommand(row) as LaunchCommand);
}

export function positionsOf(trace: Trace, run: number, kind: Operation['kind']): number[] {
  return trace
    .sql<number>('SELECT position FROM commands WHERE run = ? AND kind = ? ORDER BY position')
    .pluck()
    .all(run, kind);
}

export function countCommands(trace: Trace, run: number): number {
  return (trace.value<number | null>('SELECT max(position) FROM commands WHERE run = ?', run) ?? -1) + 1;
}

/** Of those that ran, by their kernel's name and their grid as JSON, which for an indirect one is `null`. */
export function countLaunches(trace: Trace, run: number): { kernel: string; grid: string; count: number }[] {
  kernelNames(trace);
  return trace
    .sql<{ kernel: string; grid: string; count: number }>(
      `SELECT kernel_name(id, name) AS kernel, grid, sum(count) AS count FROM kernels JOIN (
         SELECT kernel AS id, coalesce(operation -> 'grid', 'null') AS grid, count(*) AS count FROM commands
         WHERE run = ? AND launch IS NOT NULL AND status = 'ran' GROUP BY 1, 2
       ) USING (id) GROUP BY 1, 2`,
    )
    .all(run);
}

export function listLaunches(trace: Trace, run: number, start: number, count: number): LaunchCommand[] {
  return trace
    .sql<CommandRow>(`${SELECT_COMMANDS} WHERE run = ? AND launch >= ? ORDER BY launch LIMIT ?`)
    .all(run, start, count)
    .map((row) => parseCommand(row) as LaunchCommand);
}

export function getLaunch(trace: Trace, run: number, launch: number): LaunchCommand {
  const [command] = listLaunches(trace, run, launch, 1);
  if (command?.launch === launch) return command;
  const { launches } = getRun(trace, run);
  throw new UserError(`Run ${run} has no launch ${launch}; it has ${launches > 0 ? `0 to ${launches - 1}` : 'none'}.`);
}

export function addBarrier(
  trace: Trace,
  run: number,
  position: number,
  { waitsOn, hazard, resource, range }: ImpliedBarrier,
): void {
  trace
    .sql('INSERT INTO barriers VALUES (?, ?, ?, ?, ?, ?, ?)')
    .run(run, position, waitsOn, hazard, resource, range?.offset, range?.size);
}

export function barriersBefore(trace: Trace, run: number, position: number): ImpliedBarrier[] {
  return trace
    .sql<Omit<ImpliedBarrier, 'range'> & { offset: number | null; size: number }>(
      `SELECT waits_on AS waitsOn, hazard, resource, offset, size FROM barriers
       WHERE run = ? AND position = ? ORDER BY waits_on DESC, resource, offset`,
    )
    .all(run, position)
    .map(({ offset, size, ...barrier }) => ({ ...barrier, range: offset === null ? null : { offset, size } }));
}

/** Of the launches from position `start` to `end`, both included, that ran a kernel which uses this resource. */
export function findLaunchUsing(
  trace: Trace,
  run: number,
  resource: number,
  which: 'first' | 'last',
  start: number,
  end: number,
): number | undefined {
  return trace
    .sql<number>(
      `SELECT launch FROM commands CROSS JOIN bindings USING (binding_set)
       WHERE run = ? AND position BETWEEN ? AND ? AND resource = ? AND name IS NOT NULL AND status = 'ran'
       ORDER BY position ${which === 'last' ? 'DESC' : ''} LIMIT 1`,
    )
    .pluck()
    .get(run, start, end, resource);
}

export function kernelTotals(trace: Trace, run: number): KernelTotal[] {
  kernelNames(trace);
  return trace
    .sql<KernelTotal>(
      `SELECT coalesce(kernel_name(id, kernels.name), 'no kernel') AS name, count(*) AS launches,
         count(duration_ns) AS timed, sum(duration_ns) AS totalNs
       FROM commands LEFT JOIN kernels ON id = kernel WHERE run = ? AND launch IS NOT NULL
       GROUP BY 1 ORDER BY totalNs DESC, launches DESC`,
    )
    .all(run);
}
