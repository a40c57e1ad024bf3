/** A first pass over a plan: what it needs, and when each resource can go. */
import { totalSize } from '../../shared/ranges.ts';
import type { Catalog } from '../trace/catalog.ts';
import { isImageCopy } from '../trace/textures.ts';
import { texelOutputs } from '../trace/texel-outputs.ts';
import { writtenBuffers } from '../trace/uses.ts';
import type { Launch, Operation } from '../trace/operations.ts';
import { substituteKey } from './schedule.ts';
import type { Step } from './steps.ts';

export interface Survey {
  readonly steps: number;
  readonly devices: ReadonlySet<number>;
  /** One launch for each kernel and binding set. */
  readonly launches: readonly Launch[];
  /** Along each axis. */
  readonly largestGrid: readonly number[];
  /** The buffers and textures that render passes write, and those that other commands read or compute with. */
  readonly drawnOn: ReadonlySet<number>;
  readonly computedOn: ReadonlySet<number>;
  /** The textures that a page filled from an image or a video, whose contents are not in the trace. */
  readonly imported: ReadonlySet<number>;
  /** For each buffer and texture, the index of the last step that needs it. */
  readonly lastUse: ReadonlyMap<number, number>;
  /** What all launches together may write. */
  readonly outputBytes: number;
}

/** A slot has to be filled even where the kernel does not use it. */
export function resourcesOf(catalog: Catalog, operation: Operation): number[] {
  const bound = operation.kind === 'launch' ? catalog.bindings(operation.bindingSet) : [];
  return [...bound.filter(({ kind }) => kind !== 'sampler'), ...catalog.uses(operation)].map((use) => use.resource);
}

/** Whether any command needs what a render pass draws. If not, render passes need not run. */
export function needsDrawing({ drawnOn, computedOn }: Survey): boolean {
  return [...drawnOn].some((id) => computedOn.has(id));
}

/** What it takes to keep a command's outputs. */
export function keptBytes(catalog: Catalog, operation: Operation): number {
  return totalSize(writtenBuffers(catalog.uses(operation))) + totalSize(texelOutputs(catalog, operation));
}

export function survey(catalog: Catalog, plan: Iterable<Step>): Survey {
  const devices = new Set<number>();
  const launches = new Map<string, Launch>();
  const [drawnOn, computedOn, imported] = [new Set<number>(), new Set<number>(), new Set<number>()];
  const lastUse = new Map<number, number>();
  const largestGrid = [0, 0, 0];
  let [steps, outputBytes] = [0, 0];
  for (const { commands } of plan) {
    for (const { operation, device, status } of commands) {
      if (status !== 'ran') continue;
      devices.add(device);
      for (const { resource, access } of catalog.uses(operation)) {
        if (isImageCopy(operation)) imported.add(resource);
        else if (operation.kind !== 'render') computedOn.add(resource);
        else if (access !== 'read') drawnOn.add(resource);
      }
      for (const resource of resourcesOf(catalog, operation)) lastUse.set(resource, steps);
      if (operation.kind !== 'launch') continue;
      launches.set(substituteKey(operation), operation);
      operation.grid?.forEach((count, axis) => (largestGrid[axis] = Math.max(largestGrid[axis] ?? 0, count)));
      outputBytes += keptBytes(catalog, operation);
    }
    steps++;
  }
  return {
    steps,
    devices,
    launches: [...launches.values()],
    largestGrid,
    drawnOn,
    computedOn,
    imported,
    lastUse,
    outputBytes,
  };
}
