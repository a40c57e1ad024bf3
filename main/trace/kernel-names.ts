/**
 * A kernel is its code, entry point and constants, and every view knows it by name. So kernels that differ get different
 * names, whatever the program labelled them, and the unlabelled pipelines of one kernel get the same.
 */
import { xxh3 } from '@node-rs/xxhash';
import { labelOfKernel } from '../../shared/kernel-label.ts';
import { findModule, findObject, listKernels, objectRef, putKernel, type StoredKernel } from './objects.ts';
import type { Trace } from './trace.ts';

const EDITED = "SELECT value ->> 'module' FROM runs, json_each(replay, '$.edits')";

const known = new WeakMap<Trace, ReadonlyMap<number, string>>();

/** What generators call every entry point, which therefore names nothing. */
const GENERIC_ENTRY_POINT = /^(_?start|(cs|compute)?_?main|main_?cs|item)(_?\d+)?$/i;

/** From the labels of its pipeline and its module, as they now are. */
export function nameForKernel(trace: Trace, { id, module, entryPoint }: Omit<StoredKernel, 'name'>): string {
  const telling = entryPoint && !GENERIC_ENTRY_POINT.test(entryPoint) ? entryPoint : '';
  return objectRef(trace, id).label || telling || objectRef(trace, module).label || `${entryPoint ?? 'kernel'} #${id}`;
}

export function identityOf({ entryPoint, overrides }: StoredKernel, code: string | Uint8Array): string {
  return JSON.stringify([xxh3.xxh128(code).toString(36), entryPoint, Object.entries(overrides).sort()]);
}

/** The same for one kernel in two traces, where the number in a name means nothing. */
export function portableName(kernel: (StoredKernel & { readonly code: string }) | null): string {
  const label = labelOfKernel(kernel?.name ?? '');
  return kernel && label !== kernel.name ? `${label} ${identityOf(kernel, kernel.code)}` : label;
}

/** An edited kernel is not among them, and keeps the name of the one that it stands in for. */
export function recordedKernels(trace: Trace): StoredKernel[] {
  const edited = new Set(trace.sql<number>(EDITED).pluck().all());
  return listKernels(trace).filter(({ module }) => !edited.has(module));
}

function findRenamed(trace: Trace): StoredKernel[] {
  const byLabel = new Map<string, StoredKernel[]>();
  for (const kernel of recordedKernels(trace)) {
    const label = kernel.name.endsWith(` #${kernel.id}`) ? labelOfKernel(kernel.name) : kernel.name;
    if (!byLabel.get(label)?.push(kernel)) byLabel.set(label, [kernel]);
  }
  return [...byLabel].flatMap(([label, kernels]) => {
    if (kernels.length === 1) return [];
    const firstIds = new Map<string, number>();
    const numbered = kernels.map((kernel) => {
      const text = findObject<{ code?: string }>(trace, kernel.module)?.descriptor.code;
      const code = text === undefined ? (findModule(trace, kernel.module) ?? '') : String(text);
      const identity = identityOf(kernel, code);
      if (!firstIds.has(identity)) firstIds.set(identity, kernel.id);
      return { ...kernel, name: `${label} #${firstIds.get(identity)}` };
    });
    return firstIds.size > 1 || kernels.some(({ name }) => name !== label) ? numbered : [];
  });
}

/**
 * The names that replace stored ones, by pipeline: a trace that is older, or still being recorded, holds plain labels.
 * After this, the trace's SQL has them as `kernel_name(id, stored)`.
 */
export function kernelNames(trace: Trace): ReadonlyMap<number, string> {
  let names = known.get(trace);
  if (!names) {
    const found = new Map(findRenamed(trace).map(({ id, name }) => [id, name]));
    trace.define('kernel_name', (id: number, stored: string | null) => found.get(id) ?? stored);
    known.set(trace, (names = found));
  }
  return names;
}

/** Once the recording has made its last pipeline, for those who query the trace themselves. */
export function storeKernelNames(trace: Trace): void {
  trace.write(() => findRenamed(trace).forEach((kernel) => putKernel(trace, kernel)));
  known.delete(trace);
}
