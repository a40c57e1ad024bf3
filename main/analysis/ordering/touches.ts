/** What a command does to memory: all that it may do, going by its bindings, or what a launch did on the simulator. */
import { EVERY_BYTE } from '../../../shared/range-map.ts';
import { between, type Range } from '../../../shared/ranges.ts';
import type { AccessSite, Memory, Program } from '../../ir/lowered/program.ts';
import type { LaunchRun } from '../../simulator/launch-run.ts';
import { TextureView } from '../../simulator/texture.ts';
import type { Catalog } from '../../trace/catalog.ts';
import type { LaunchCommand } from '../../trace/commands.ts';
import { bindingOf } from '../../trace/launch-memory.ts';
import type { Binding, Command, Launch, Use } from '../../trace/operations.ts';
import type { MemoryAccess, Stage } from '../../trace/synchronization.ts';
import { INDIRECT_BYTES } from '../../trace/uses.ts';
import type { Trial } from '../execution/trial.ts';
import { runsOf } from '../screen/reach.ts';
import type { Screened } from '../screen/screen.ts';
import { HOST } from './links.ts';
import type { Access } from './ordering.ts';

/** `rewrite` stores what was there, and `update` is an atomic that reads and writes. */
export type Action = 'read' | 'write' | 'rewrite' | 'update';

export interface Touch extends Access {
  readonly command: Command;
  readonly action: Action;
  /** Otherwise the command only may do it. */
  readonly isSure: boolean;
  readonly binding: Binding | null;
  readonly code: { readonly program: Program; readonly site: AccessSite } | null;
}

export const PAGE_BYTES = 4096;
/** A texel counts as this many bytes. */
export const WORD_BYTES = 4;

/** One for each word of a page, or for each byte once a part of a word is touched. */
export type Cells = (Touch | undefined)[];

/** Bytes that one command touches in one way: all of the range, or those that have a cell, of which `touch` is one. */
export interface Part {
  readonly resource: number;
  readonly range: Range;
  readonly touch: Touch;
  readonly cells?: Cells;
}

export const cellBytes = (cells: Cells): number => PAGE_BYTES / cells.length;

export function bytewise(cells: Cells): Cells {
  if (cellBytes(cells) === 1) return cells;
  const bytes = new Array<Touch | undefined>(PAGE_BYTES);
  for (let byte = 0; byte < PAGE_BYTES; byte++) bytes[byte] = cells[byte >> 2];
  return bytes;
}

function readAccess({ kind }: Binding): MemoryAccess {
  return kind === 'uniform' ? 'uniform-read' : kind === 'texture' ? 'sampled-read' : 'storage-read';
}

type Manner = readonly [stage: Stage, read: MemoryAccess, write: MemoryAccess];

function mannerOf({ operation, submit }: Command, uses: readonly Use[]): Manner {
  if (submit === null) return ['host', 'host-read', 'host-write'];
  if (operation.kind === 'render') return ['graphics', 'graphics-read', 'graphics-write'];
  const isCopy = operation.kind === 'resolve' || uses.some(({ access }) => access === 'read');
  return [isCopy ? 'copy' : 'clear', 'transfer-read', 'transfer-write'];
}

function partsOf(command: Command, queue: number, use: Use, manner: Manner, isSure: boolean): Part[] {
  const { resource, range, access } = use;
  const [stage, read, write] = manner;
  const common = { command, queue, position: command.position, stage, isSure, binding: null, code: null };
  const touches: Touch[] = [];
  if (access !== 'write') touches.push({ ...common, action: 'read', access: read });
  if (access !== 'read') touches.push({ ...common, action: 'write', access: write });
  return range?.size === 0 ? [] : touches.map((touch) => ({ resource, range: range ?? EVERY_BYTE, touch }));
}

function gridParts(command: Command, queue: number, { indirect }: Launch): Part[] {
  if (!indirect) return [];
  const range = { offset: indirect.offset, size: INDIRECT_BYTES };
  const use = { resource: indirect.buffer, range, access: 'read' } as const;
  return partsOf(command, queue, use, ['indirect', 'indirect-read', 'storage-write'], true);
}

/** Exact for a transfer between buffers. */
export function declaredParts(catalog: Catalog, command: Command, queue: number): Part[] {
  const { operation } = command;
  // Leftovers, and a copy that only moves bytes to another resource of the trace, are no doing of the host's.
  if (operation.kind === 'upload' ? operation.isLeftover : operation.kind === 'copy' && queue === HOST) return [];
  if (operation.kind !== 'launch') {
    const uses = catalog.uses(operation);
    const isSure = operation.kind !== 'render' && operation.kind !== 'texture';
    return uses.flatMap((use) => partsOf(command, queue, use, mannerOf(command, uses), isSure));
  }
  const bound = catalog.bindings(operation.bindingSet).flatMap((binding) => {
    const { kind, resource, range, kernelAccess: access } = binding;
    if (!access || kind === 'sampler') return [];
    return partsOf(
      command,
      queue,
      { resource, range, access },
      ['compute', readAccess(binding), 'storage-write'],
      false,
    );
  });
  return [...bound, ...gridParts(command, queue, operation)];
}

interface Page {
  cells: Cells;
  start: number;
  end: number;
}

/** What one launch does to one resource in one way. */
class Footprint {
  private readonly pages = new Map<number, Page>();
  private lastIndex = -1;
  private lastPage: Page | undefined;

  constructor(private readonly resource: number) {}

  mark(offset: number, size: number, touch: Touch): void {
    for (let at = offset; at < offset + size;) at += this.markInPage(at, offset + size - at, touch);
  }

  /** Gives how many bytes that page has of them. */
  private markInPage(offset: number, size: number, touch: Touch): number {
    const index = Math.floor(offset / PAGE_BYTES);
    const start = offset - index * PAGE_BYTES;
    const end = Math.min(PAGE_BYTES, start + size);
    const page = index === this.lastIndex ? (this.lastPage as Page) : this.turnTo(index);
    if ((start | end) % WORD_BYTES !== 0) page.cells = bytewise(page.cells);
    const { cells } = page;
    const shift = cells.length === PAGE_BYTES ? 0 : 2;
    for (let i = start >> shift; i < end >> shift; i++) cells[i] = touch;
    if (start < page.start) page.start = start;
    if (end > page.end) page.end = end;
    return end - start;
  }

  parts(): Part[] {
    const parts: Part[] = [];
    for (const [index, { cells, start, end }] of [...this.pages].sort(([a], [b]) => a - b)) {
      const used = cells.slice(start / cellBytes(cells), end / cellBytes(cells));
      const touch = used[0] as Touch;
      const range = between(index * PAGE_BYTES + start, index * PAGE_BYTES + end);
      const last = parts.at(-1);
      if (used.some((cell) => cell !== touch)) parts.push({ resource: this.resource, range, touch, cells });
      else if (last?.touch === touch && !last.cells && last.range.offset + last.range.size === range.offset)
        parts[parts.length - 1] = { ...last, range: { ...last.range, size: last.range.size + range.size } };
      else parts.push({ resource: this.resource, range, touch });
    }
    return parts;
  }

  private turnTo(index: number): Page {
    let page = this.pages.get(index);
    if (!page) {
      const cells = new Array<Touch | undefined>(PAGE_BYTES / WORD_BYTES).fill(undefined);
      this.pages.set(index, (page = { cells, start: PAGE_BYTES, end: 0 }));
    }
    [this.lastIndex, this.lastPage] = [index, page];
    return page;
  }
}

/** The simulator numbers texels within a view and a level, so they can be matched only if there is one of each. */
function isFollowed({ inputs }: Trial, { id }: Memory): boolean {
  const view = inputs.bound.get(id);
  return (
    !(view instanceof TextureView) || (view.texture.levels.length === 1 && view.size(0)[2] === view.texture.size(0)[2])
  );
}

/**
 * Runs the launch. What was not followed, such as the rest of a run that was cut short, is given as declared.
 *
 * @throws KernelFault
 */
function touchOf(command: Command, queue: number, binding: Binding, action: Action, code: Touch['code']): Touch {
  const access = action === 'read' ? readAccess(binding) : 'storage-write';
  return { command, queue, position: command.position, stage: 'compute', access, action, isSure: true, binding, code };
}

const ACTIONS = { load: 'read', store: 'write', update: 'update' } as const;

/** By whole words, and with no `rewrite`. A touch has its code where only one site could have made it. */
export function screenedParts(catalog: Catalog, command: LaunchCommand, queue: number, screened: Screened): Part[] {
  const { program } = screened.result;
  const parts = screened.reach.flatMap((reach) => {
    const binding = bindingOf(catalog, command.operation, reach.memory) as Binding;
    const [site, other] = program.sites.filter(({ memory, kind }) => memory === reach.memory && kind === reach.kind);
    const touch = touchOf(command, queue, binding, ACTIONS[reach.kind], site && !other ? { program, site } : null);
    const footprint = new Footprint(binding.resource);
    for (const { offset, size } of runsOf(reach)) footprint.mark((binding.range?.offset ?? 0) + offset, size, touch);
    return footprint.parts();
  });
  return [...parts, ...gridParts(command, queue, command.operation)];
}

export function observedParts(
  catalog: Catalog,
  command: LaunchCommand,
  queue: number,
  trial: Trial,
): { run: LaunchRun; parts: Part[] } {
  const { program } = trial;
  const { operation } = command;
  const bindings = program.memories.map((memory) => bindingOf(catalog, operation, memory));
  const followed = program.memories.filter((memory) => bindings[memory.id] && isFollowed(trial, memory));
  const footprints = new Map<string, Footprint>();

  const marker = (site: AccessSite, isSame: boolean): ((offset: number) => void) => {
    const binding = bindings[(site.memory as Memory).id] as Binding;
    const { resource, range } = binding;
    const action = site.kind === 'store' && isSame ? 'rewrite' : ACTIONS[site.kind];
    const touch = touchOf(command, queue, binding, action, { program, site });
    const key = [resource, action, touch.access].join();
    const footprint = footprints.get(key) ?? new Footprint(resource);
    footprints.set(key, footprint);
    if (range) return (offset) => footprint.mark(range.offset + offset, site.bytes, touch);
    return (texel) => footprint.mark(texel * WORD_BYTES, WORD_BYTES, touch);
  };
  const markers = new Array<ReturnType<typeof marker> | undefined>(2 * program.sites.length).fill(undefined);
  const access = (id: number, _thread: number, _cell: number, offset: number, isSame: boolean): void =>
    (markers[2 * id + Number(isSame)] ??= marker(program.sites[id] as AccessSite, isSame))(offset);
  const run = trial.run({ observer: { access }, flavour: { observed: followed.map(({ id }) => id) } });

  const unfollowed = new Set(
    program.memories.flatMap((memory) => (followed.includes(memory) ? [] : (bindings[memory.id]?.resource ?? []))),
  );
  const rest = declaredParts(catalog, command, queue).filter(
    ({ resource, touch }) => touch.isSure || !run.isDone || unfollowed.has(resource),
  );
  return { run, parts: [...[...footprints.values()].flatMap((footprint) => footprint.parts()), ...rest] };
}

/** As the later of two accesses: an atomic update has to see the write before it. */
export function asLater(touch: Touch): Access {
  return touch.action === 'update' ? { ...touch, access: 'storage-read' } : touch;
}
