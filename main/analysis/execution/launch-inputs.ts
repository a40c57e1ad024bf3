/**
 * Gives each launch of a run what it read, so that one fault does not spoil the launches after it. Textures, and
 * buffers whose contents were not recorded, are carried forward from the launches that ran on the CPU.
 */
import { nameOf } from '../../../shared/format.ts';
import { RangeMap } from '../../../shared/range-map.ts';
import { endOf, type Range } from '../../../shared/ranges.ts';
import { nulledMemories, type AliasRule } from '../../simulator/alias-rule.ts';
import { KernelFault, type LaunchSetup } from '../../simulator/launch-run.ts';
import { Resources } from '../../simulator/resources.ts';
import { TextureView } from '../../simulator/texture.ts';
import { dataOf } from '../../replay/execute.ts';
import { resourcesOf } from '../../replay/survey.ts';
import { commandsOf, getCommand, positionsOf, type LaunchCommand } from '../../trace/commands.ts';
import { bindingOf } from '../../trace/launch-memory.ts';
import { objectRef } from '../../trace/objects.ts';
import type { Command, TextureTransfer } from '../../trace/operations.ts';
import { getRun, RECORDING } from '../../trace/runs.ts';
import type { Program } from '../../ir/lowered/program.ts';
import type { Catalog } from '../../trace/catalog.ts';
import { RunContents } from '../buffers/moments.ts';
import { isImageCopy } from '../../trace/textures.ts';
import { writtenBuffers } from '../../trace/uses.ts';
import { FollowedContents } from './followed-contents.ts';
import { hasOwnMemory, RecentReads } from './recent-reads.ts';
import { writtenMemories, type TrialInputs } from './trial.ts';
import { UnwrittenBytes } from './unwritten-bytes.ts';

interface Computed {
  readonly bytes: Uint8Array;
  /** They are a launch's result, which must stay as it is. */
  readonly isBorrowed: boolean;
  readonly isKnown: RangeMap<boolean>;
}

export class MissingInput extends KernelFault {}

/** For each buffer and texture, the position of the last command that needs it. */
export function lastPositions(catalog: Catalog, run: number): Map<number, number> {
  const last = new Map<number, number>();
  for (const { operation, position } of commandsOf(catalog.trace, run))
    for (const id of resourcesOf(catalog, operation)) last.set(id, position);
  return last;
}

export class LaunchInputs {
  private readonly stored: RunContents;
  private readonly contents: FollowedContents;
  private readonly resources: Resources;
  private readonly unwritten: UnwrittenBytes;
  private readonly recent = new RecentReads();
  private hasStarted = false;
  private readonly computed = new Map<number, Computed>();
  private readonly unknownTextures = new Set<number>();
  private readonly lacksContents: boolean;
  private readonly rule: AliasRule | null;
  private recordedTransfers: Map<number, Command> | undefined;

  /** `lastUse` says when what is carried forward can be let go. */
  constructor(
    private readonly catalog: Catalog,
    readonly run: number,
    private readonly lastUse: ReadonlyMap<number, number>,
  ) {
    this.stored = new RunContents(catalog.trace, run);
    this.contents = new FollowedContents(this.stored);
    this.resources = new Resources(catalog);
    this.unwritten = new UnwrittenBytes(catalog);
    const { withoutContents, replay } = getRun(catalog.trace, run);
    this.lacksContents = withoutContents > 0;
    this.rule = replay;
  }

  /**
   * The caller must not change it: `Trial` runs copies.
   *
   * @throws KernelFault
   */
  setUp({ operation, position }: LaunchCommand, program: Program): TrialInputs {
    const { catalog } = this;
    for (const { resource } of catalog.uses(operation))
      if (this.unknownTextures.has(resource)) throw this.missing(resource);
    const setup = this.resources.setUp(program, operation, (buffer, range) =>
      this.hasStarted
        ? this.recent.get(buffer, range, () => this.read(buffer, range, position))
        : this.read(buffer, range, position),
    );
    const nulled = nulledMemories(catalog, setup.program, operation, this.rule);
    const unwritten = this.hasStarted || position === 0 ? this.unwritten.masksFor(operation, setup) : undefined;
    return { ...setup, unwritten, nulled: nulled.length > 0 ? nulled : undefined };
  }

  /** Whether `pass` would make use of what the launch leaves in buffers. */
  needsResultOf({ program, unwritten }: TrialInputs): boolean {
    return this.lacksContents || writtenMemories(program).some(({ id }) => unwritten?.has(id));
  }

  /** Takes every command in order. `result` is what a launch left, if it was run to its end. */
  pass(command: Command, result: LaunchSetup | null = null): void {
    const { operation, status, position } = command;
    this.hasStarted = true;
    if (status !== 'ran') return;
    const uses = this.catalog.uses(operation);
    for (const range of writtenBuffers(uses)) this.recent.drop(range.buffer, range);
    if (isImageCopy(operation)) this.forget(command);
    else if (operation.kind === 'texture') this.transfer(command, operation);
    else if (operation.kind === 'copy') this.copy(operation);
    else if (operation.kind === 'launch' || operation.kind === 'render') this.forget(command);
    if (result && operation.kind === 'launch') {
      for (const memory of result.program.memories) {
        const [binding, left] = [bindingOf(this.catalog, operation, memory), result.bound.get(memory.id)];
        if (!binding || !left || binding.kernelAccess === 'read') continue;
        if (left instanceof TextureView) {
          this.resources.textures.set(binding.resource, left.texture);
          this.unknownTextures.delete(binding.resource);
        } else if (this.lacksContents && binding.range) {
          const { resource, range } = binding;
          this.remember(resource, range.offset, left, true);
          this.recent.offer(resource, range, left, () =>
            this.stored.locate(resource, range, position + 1).extents.every(({ from }) => from === 'missing'),
          );
        }
      }
    }
    this.unwritten.pass(operation, result);
    this.contents.pass(command, uses);
    for (const id of resourcesOf(this.catalog, operation)) {
      if (this.lastUse.get(id) !== position) continue;
      this.contents.release(id);
      this.recent.drop(id);
      this.unwritten.release(id);
      this.computed.delete(id);
      this.resources.textures.delete(id);
    }
  }

  /** Texels that the program uploaded are stored with the recording alone. */
  private texelsOf(command: Command): Uint8Array | null {
    if (this.run === RECORDING) return dataOf(this.catalog, command);
    const { trace } = this.catalog;
    this.recordedTransfers ??= new Map(
      positionsOf(trace, RECORDING, 'texture')
        .map((position) => getCommand(trace, RECORDING, position))
        .map((transfer) => [transfer.call, transfer]),
    );
    const recorded = this.recordedTransfers.get(command.call);
    return recorded ? dataOf(this.catalog, recorded) : null;
  }

  private missing(resource: number): MissingInput {
    const name = nameOf(objectRef(this.catalog.trace, resource));
    return new MissingInput(`the contents of ${name} are not in the trace, and what wrote them was not run on the CPU`);
  }

  private read(buffer: number, range: Range, position: number): Uint8Array {
    const { bytes, missing } = this.contents.read(buffer, range, position);
    const computed = this.computed.get(buffer);
    for (const gap of missing) {
      if (!computed?.isKnown.within(gap).every(({ state }) => state)) throw this.missing(buffer);
      bytes.set(computed.bytes.subarray(gap.offset, endOf(gap)), gap.offset - range.offset);
    }
    return bytes;
  }

  private remember(buffer: number, offset: number, bytes: Uint8Array, isResult = false): void {
    const size = this.catalog.bufferSize(buffer);
    const known = this.computed.get(buffer);
    const isKnown = known?.isKnown ?? new RangeMap(false);
    isKnown.set({ offset, size: bytes.length }, true);
    const isBorrowed = isResult && bytes.length === size && hasOwnMemory(bytes);
    const whole = isBorrowed ? bytes : known?.isBorrowed ? known.bytes.slice() : (known?.bytes ?? new Uint8Array(size));
    if (!isBorrowed) whole.set(bytes, offset);
    this.computed.set(buffer, { bytes: whole, isBorrowed, isKnown });
  }

  private forget({ operation }: Command): void {
    for (const { resource, range, access } of this.catalog.uses(operation)) {
      if (access === 'read') continue;
      if (range) this.computed.get(resource)?.isKnown.set(range, false);
      else this.unknownTextures.add(resource);
    }
  }

  private copy({ source, sourceOffset, buffer, offset, size }: Extract<Command['operation'], { kind: 'copy' }>): void {
    const from = this.computed.get(source);
    this.computed.get(buffer)?.isKnown.set({ offset, size }, false);
    for (const known of from?.isKnown.within({ offset: sourceOffset, size }) ?? []) {
      if (from && known.state)
        this.remember(buffer, offset + known.offset - sourceOffset, from.bytes.subarray(known.offset, endOf(known)));
    }
  }

  private transfer(command: Command, operation: TextureTransfer): void {
    try {
      const buffers = new Map<number, Uint8Array>();
      for (const { resource, range, access } of operation.uses) {
        if (access === 'read' && this.unknownTextures.has(resource)) throw this.missing(resource);
        if (!range) continue;
        const bytes = new Uint8Array(endOf(range));
        bytes.set(this.read(resource, range, command.position), range.offset);
        buffers.set(resource, bytes);
      }
      this.resources.transfer(operation, this.texelsOf(command), (buffer) => buffers.get(buffer) as Uint8Array);
      for (const { resource, range, access } of this.lacksContents ? operation.uses : []) {
        if (range && access !== 'read')
          this.remember(resource, range.offset, (buffers.get(resource) as Uint8Array).subarray(range.offset));
      }
    } catch (error) {
      if (!(error instanceof KernelFault)) throw error;
      this.forget(command);
    }
  }
}
