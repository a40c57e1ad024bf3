/** `uninitialized-read` for the host and for grids: a readback or an indirect launch whose every byte nothing wrote. */
import { nameOf, plural } from '../../../shared/format.ts';
import { RangeMap } from '../../../shared/range-map.ts';
import type { Range } from '../../../shared/ranges.ts';
import { isLeaf, remembered, type Rope } from '../../../shared/rope.ts';
import { commandsOf } from '../../trace/commands.ts';
import { describeCommand } from '../../trace/describe.ts';
import { objectRef } from '../../trace/objects.ts';
import type { Command, Use } from '../../trace/operations.ts';
import { INDIRECT_BYTES, writtenBuffers } from '../../trace/uses.ts';
import type { CheckContext, FindingSource } from './source.ts';

/** Bytes that nothing has written, with the first copy that moved them, if any has. */
type State = 'written' | { readonly buffer: number; readonly copy?: Command };

const isUnwritten = remembered((node: Rope<State>): boolean =>
  isLeaf(node) ? node.state !== 'written' : isUnwritten(node.left) && isUnwritten(node.right),
);

interface Reading {
  readonly command: Command;
  readonly size: number;
  /** The command that took the bytes from their buffer. */
  readonly taker: Command;
}

export class UnwrittenReadbacks implements FindingSource {
  private readonly buffers = new Map<number, RangeMap<State>>();
  /** By the buffer that nothing had written. */
  private readonly readings = new Map<number, Reading[]>();

  constructor(private readonly context: CheckContext) {}

  visit(command: Command, uses: readonly Use[]): void {
    const { operation, status } = command;
    const read = (buffer: number, range: Range, needsCopy: boolean): void => {
      const state = this.stateOf(buffer, range);
      if (state === 'written' || (needsCopy && !state.copy)) return;
      const reading = { command, size: range.size, taker: state.copy ?? command };
      if (!this.readings.get(state.buffer)?.push(reading)) this.readings.set(state.buffer, [reading]);
    };
    // Programs map a buffer of its own just to wait for the queue.
    if (operation.kind === 'readback' && status === 'ran') read(operation.buffer, operation, true);
    if (operation.kind === 'launch' && operation.indirect && status === 'ran')
      read(operation.indirect.buffer, { offset: operation.indirect.offset, size: INDIRECT_BYTES }, false);

    if (operation.kind === 'upload' && operation.isLeftover) return;
    if (operation.kind === 'copy' && status === 'ran') {
      const state = this.stateOf(operation.source, { offset: operation.sourceOffset, size: operation.size });
      return this.of(operation.buffer).set(operation, state === 'written' ? state : { copy: command, ...state });
    }
    // What was refused counts too, since that has a finding of its own.
    for (const range of writtenBuffers(uses)) this.of(range.buffer).set(range, 'written');
  }

  finish(): void {
    const { catalog, ledger, run } = this.context;
    const writers = new Map<number, Command>();
    for (const command of this.readings.size > 0 ? commandsOf(catalog.trace, run.id) : []) {
      for (const { buffer } of command.launch === null ? [] : writtenBuffers(catalog.uses(command.operation))) {
        const { taker } = this.readings.get(buffer)?.[0] ?? {};
        const isLate = taker && command.position > taker.position && command.call < taker.call;
        if (isLate && !writers.has(buffer)) writers.set(buffer, command);
      }
    }
    for (const [buffer, readings] of this.readings) {
      const [{ command, size, taker }] = readings as [Reading];
      const [name, writer] = [nameOf(objectRef(catalog.trace, buffer)), writers.get(buffer)];
      const what =
        command.launch === null
          ? `The program reads back ${plural(size, 'byte')} of ${name}`
          : `Launch ${command.launch} takes its grid from bytes of ${name}`;
      const advice = writer
        ? `The ${describeCommand(catalog, writer)} would, and was already encoded, but is submitted later. Submit it first.`
        : 'If they should hold a result, check that this is the buffer that the last launch wrote.';
      ledger.add({
        kind: 'uninitialized-read',
        severity: writer ? 'warning' : 'note',
        launch: command.launch ?? writer?.launch ?? null,
        kernel: null,
        buffer,
        variable: null,
        topic: name,
        gist: name,
        count: readings.length,
        locations: [],
        example: () => ({
          message: `${what} that nothing has written. ${advice}`,
          sites: [
            ['read at', taker.site],
            ['writer encoded at', writer?.site ?? null],
          ],
          facts: [
            ['Read by', describeCommand(catalog, taker)],
            ['Written by', writer ? `${describeCommand(catalog, writer)}, afterward` : 'nothing before it'],
          ],
        }),
      });
    }
  }

  /** Written if any of it is, and else that of its first bytes. */
  private stateOf(buffer: number, range: Range): State {
    const map = this.of(buffer);
    const [first] = isUnwritten(map.slice(range)) ? map.within(range) : [];
    return first?.state ?? 'written';
  }

  private of(buffer: number): RangeMap<State> {
    const map = this.buffers.get(buffer) ?? new RangeMap<State>({ buffer });
    this.buffers.set(buffer, map);
    return map;
  }
}
