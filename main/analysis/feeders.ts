/** The commands that last wrote a launch's inputs, theirs in turn, and those that read its output. */
import type { DependencyGraph, GraphInput, GraphNode } from '../../shared/plots.ts';
import { intersect, subtract, type Range } from '../../shared/ranges.ts';
import { barriersBefore, commandsOf, countCommands, getCommand, getLaunch } from '../trace/commands.ts';
import { lastWrite } from '../trace/contents.ts';
import { objectRef } from '../trace/objects.ts';
import type { Command, Use } from '../trace/operations.ts';
import type { Trace } from '../trace/trace.ts';
import type { Catalog } from '../trace/catalog.ts';
import { commandRef } from '../trace/describe.ts';
import { writtenBuffers } from '../trace/uses.ts';

const MAX_FEEDERS = 80;
/** Of one input. A buffer may have been filled by a million small uploads. */
const MAX_WRITERS = 8;
/** Readbacks are listed among a buffer's writes, and a program may poll. */
const MAX_LOOKUPS = 500;
const MAX_READERS = 12;
const MAX_SEARCHED_COMMANDS = 2000;

type Input = Use & { readonly variable: string };
type Writers = Pick<GraphInput, 'writers' | 'unwritten' | 'isCut'>;

export interface GraphRequest {
  readonly run: number;
  readonly launch: number;
  /** In launches: a copy is always followed to its source. */
  readonly depth: number;
  /** Positions of nodes to expand whatever their depth. */
  readonly expanded: readonly number[];
}

function inputsOf(catalog: Catalog, { operation }: Command): Input[] {
  // A launch's uses are those of its bindings, in order, and then its indirect grid.
  const names =
    operation.kind === 'launch'
      ? catalog
          .bindings(operation.bindingSet)
          .filter(({ kind, kernelAccess }) => kernelAccess && kind !== 'sampler')
          .map(({ name, group, binding }) => name ?? `binding ${group}.${binding}`)
      : [];
  const role = operation.kind === 'launch' ? 'indirect grid' : 'source';
  return catalog
    .uses(operation)
    .map((use, i) => ({ ...use, variable: names[i] ?? role }))
    .filter(({ access }) => access !== 'write');
}

function bufferWriters(trace: Trace, run: number, buffer: number, range: Range, position: number): Writers {
  const writers = new Set<number>();
  const open = range.size > 0 ? [{ range, position }] : [];
  let unwritten = false;
  for (let lookups = 0; lookups < MAX_LOOKUPS && writers.size < MAX_WRITERS; lookups++) {
    const item = open.pop();
    if (!item) break;
    const write = lastWrite(trace, run, buffer, item.range, item.position);
    if (!write) unwritten = true;
    else if (write.kind === 'seen') open.push({ ...item, position: write.position });
    else {
      writers.add(write.position);
      for (const rest of subtract(item.range, write)) open.push({ range: rest, position: write.position + 1 });
    }
  }
  return { writers: [...writers].sort((a, b) => a - b), unwritten, isCut: open.length > 0 };
}

function writersOf(trace: Trace, run: number, { resource, range }: Input, position: number): Writers {
  if (range) return bufferWriters(trace, run, resource, range, position);
  const writers = barriersBefore(trace, run, position)
    .filter((barrier) => barrier.resource === resource && barrier.hazard !== 'write-after-read')
    .map(({ waitsOn }) => waitsOn);
  return { writers: [...new Set(writers)], unwritten: false, isCut: false };
}

function feedersOf(catalog: Catalog, root: Command, request: GraphRequest): { nodes: GraphNode[]; isCut: boolean } {
  const { trace } = catalog;
  const { run, depth, expanded } = request;
  // A Map is iterated in order of insertion, so this is the queue of a breadth-first search.
  const reached = new Map([[root.position, { command: root, level: 0 }]]);
  const nodes: GraphNode[] = [];
  let isCut = false;
  for (const [position, { command, level }] of reached) {
    const isLaunch = command.launch !== null;
    const wanted = inputsOf(catalog, command);
    const isOpen = !isLaunch || wanted.length === 0 || level < depth || expanded.includes(position);
    const inputs = (isOpen ? wanted : []).map((input): GraphInput => {
      const found = writersOf(trace, run, input, position);
      for (const writer of found.writers) {
        if (reached.has(writer) || reached.size > MAX_FEEDERS) continue;
        reached.set(writer, { command: getCommand(trace, run, writer), level: level + Number(isLaunch) });
      }
      const writers = found.writers.filter((writer) => reached.has(writer));
      const isInputCut = found.isCut || writers.length < found.writers.length;
      isCut ||= isInputCut;
      const resource = objectRef(trace, input.resource);
      return { variable: input.variable, resource, writers, unwritten: found.unwritten, isCut: isInputCut };
    });
    const role = command === root ? 'selected' : 'feeder';
    nodes.push({ ...commandRef(catalog, command), role, inputs: isOpen ? inputs : null });
  }
  return { nodes, isCut };
}

function readersOf(catalog: Catalog, run: number, root: Command): { nodes: GraphNode[]; isCut: boolean } {
  const { trace } = catalog;
  const nodes: GraphNode[] = [];
  let live = root.status === 'ran' ? writtenBuffers(catalog.uses(root.operation)) : [];
  const end = root.position + 1 + MAX_SEARCHED_COMMANDS;
  for (const command of commandsOf(trace, run, root.position + 1, end)) {
    if (live.length === 0) break;
    if (command.status !== 'ran') continue;
    const inputs = inputsOf(catalog, command)
      .filter(({ resource, range }) => live.some((part) => part.buffer === resource && range && intersect(part, range)))
      .map(({ variable, resource }): GraphInput => {
        const writers = [root.position];
        return { variable, resource: objectRef(trace, resource), writers, unwritten: false, isCut: false };
      });
    if (inputs.length > 0) {
      if (nodes.length === MAX_READERS) return { nodes, isCut: true };
      nodes.push({ ...commandRef(catalog, command), role: 'reader', inputs });
    }
    for (const { buffer, ...hole } of writtenBuffers(catalog.uses(command.operation))) {
      live = live.flatMap((part) =>
        part.buffer === buffer ? subtract(part, hole).map((rest) => ({ ...rest, buffer })) : part,
      );
    }
  }
  return { nodes, isCut: live.length > 0 && end < countCommands(trace, run) };
}

export function dependencyGraph(catalog: Catalog, request: GraphRequest): DependencyGraph {
  const root = getLaunch(catalog.trace, request.run, request.launch);
  const [feeders, readers] = [feedersOf(catalog, root, request), readersOf(catalog, request.run, root)];
  return {
    nodes: [...feeders.nodes, ...readers.nodes].sort((a, b) => a.position - b.position),
    areFeedersCut: feeders.isCut,
    areReadersCut: readers.isCut,
  };
}
