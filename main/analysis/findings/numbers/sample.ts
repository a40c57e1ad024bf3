/** A few workgroups of a launch, to run again with their arithmetic watched or changed. */
import type { Scalar } from '../../../../shared/data-type.ts';
import { formatScalar } from '../../../../shared/scalars.ts';
import { nameWithPath } from '../../../../shared/format.ts';
import type { Operation } from '../../../ir/lowered/flows.ts';
import { everyInstruction, type AccessSite, type Atom, type Instruction } from '../../../ir/lowered/program.ts';
import type { Span } from '../../../ir/source.ts';
import type { Hook } from '../../../simulator/flavour.ts';
import type { ThreadId } from '../../../simulator/host.ts';
import { KernelFault, type LaunchRun } from '../../../simulator/launch-run.ts';
import { realDifference, type RealDifference } from '../../execution/rounding.ts';
import type { Trial } from '../../execution/trial.ts';
import { listed, type Examined, type KernelOccurrence } from '../kernel/examined.ts';

export type Transfer = Extract<Instruction, { op: 'load' | 'store' | 'update' }>;

export interface Watcher {
  /** Asked once for each operation. */
  hookFor?(operation: Operation): Hook | undefined;
  /** The same for each load, store and update. What it gives is called after the access, with its offset. */
  listenerFor?(transfer: Transfer): ((thread: number, offset: number) => void) | undefined;
}

/** One run of an operation. */
export interface Event extends ThreadId {
  readonly operation: Operation;
  readonly operands: readonly (number | bigint)[];
  readonly result: number | bigint;
}

export function shown(value: number | bigint, { scalar }: Pick<Atom, 'scalar'>): string {
  return formatScalar(value, scalar as Scalar);
}

export function operandsOf({ operation, operands }: Event): string {
  return listed(operation.args.map((arg, i) => shown(operands[i] ?? 0, arg)));
}

/** What each thread's registers are known to hold besides their values. */
export class Shadows<Shadow> {
  private readonly slots = new Map<Atom, number>();
  private readonly tables: (Shadow | undefined)[][] = [];

  /** Threads that never wait run one after another, and can share a table. */
  constructor(private readonly takeTurns: boolean) {}

  /** Call for all registers before the run. */
  slotOf(atom: Atom | undefined): number {
    if (!atom || !('id' in atom)) return 0;
    if (!this.slots.has(atom)) this.slots.set(atom, this.slots.size + 1);
    return this.slots.get(atom) as number;
  }

  of(thread: number): (Shadow | undefined)[] {
    return (this.tables[this.takeTurns ? thread : 0] ??= new Array<undefined>(this.slots.size + 1).fill(undefined));
  }
}

export class Sample {
  /** The one that is running. */
  workgroup = 0;
  /** Set by the first run, in which nothing is changed. */
  usual!: LaunchRun;
  readonly takeTurns: boolean;
  private readonly transfers = new Map<AccessSite, Transfer>();

  constructor(
    readonly examined: Examined,
    readonly trial: Trial,
  ) {
    let takeTurns = trial.program.barriers.length > 0;
    for (const instruction of everyInstruction(trial.program.body)) {
      if ('place' in instruction && !instruction.place.from) this.transfers.set(instruction.site, instruction);
      takeTurns ||=
        instruction.op === 'lanes' ||
        (instruction.op === 'load' && instruction.site.isAtomic) ||
        instruction.op === 'update';
    }
    this.takeTurns = takeTurns;
  }

  /** Null if it does not end in the time that it has. */
  run(...watchers: readonly Watcher[]): LaunchRun | null {
    const { program } = this.trial;
    const listeners = program.sites.map((site) => {
      const transfer = this.transfers.get(site);
      return transfer ? watchers.flatMap((watcher) => watcher.listenerFor?.(transfer) ?? []) : [];
    });
    const hookFor = (operation: Operation): Hook | undefined =>
      watchers
        .map((watcher) => watcher.hookFor?.(operation))
        .reduce((first, second) =>
          first && second ? (t, result, a, b, c) => second(t, first(t, result, a, b, c), a, b, c) : (first ?? second),
        );
    const observed = program.memories
      .filter(({ space }) => space !== 'texture' && space !== 'constant')
      .map(({ id }) => id);
    try {
      const run = this.trial.run({
        flavour: { hooks: true, observed },
        hookFor,
        observer: {
          enter: ({ index }) => (this.workgroup = index),
          access: (site, thread, _cell, offset) => listeners[site]?.forEach((listener) => listener(thread, offset)),
        },
      });
      this.usual ??= run;
      return run;
    } catch (error) {
      if (error instanceof KernelFault) return null;
      throw error;
    }
  }

  /** What a watcher's changes do to the output. */
  effectOf(watcher: Watcher): RealDifference | undefined {
    const changed = this.run(watcher);
    return changed ? realDifference(this.trial, this.usual, changed) : undefined;
  }

  eventOf(operation: Operation, thread: number, result: number, a: number, b: number, c: number): Event {
    return {
      operation,
      thread,
      workgroup: this.workgroup,
      result,
      operands: [a, b, c].slice(0, operation.args.length),
    };
  }

  /** Reports an event that spoiled an element. `facts` follow those that every such finding has. */
  report(
    verdict: Pick<KernelOccurrence, 'kind' | 'severity'>,
    event: Event,
    { memory, example }: RealDifference,
    words: {
      readonly what: string;
      readonly otherwise: string;
      readonly advice: string;
      readonly spans?: readonly Span[];
    },
  ): void {
    const { examined } = this;
    const { operation, result } = event;
    const variable = memory.variable?.name ?? null;
    const element = nameWithPath(variable, example.path);
    const gives = `${examined.quote(operation.span)} gives ${shown(result, operation.target)} from ${operandsOf(event)}`;
    examined.report({
      ...verdict,
      memory,
      variable,
      spans: [operation.span, ...(words.spans ?? [])],
      example: () => ({
        message: `${gives} in ${examined.describeThread(event)}, ${words.what}. ${element} is then ${example.left}, and ${example.right} ${words.otherwise}. ${words.advice}`,
        element: examined.element(memory, example.offset, 4),
        thread: examined.threadRef(event),
        facts: [
          ['Operation', examined.quote(operation.span).slice(1, -1)],
          ['Operands', operandsOf(event)],
          ['Result', shown(result, operation.target)],
          [element, example.left],
          [`${element} ${words.otherwise}`, example.right],
        ],
      }),
    });
  }
}
