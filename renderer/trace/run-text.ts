import type { Instrumentation, RunSummary } from '../../shared/model.ts';

export const SOFTWARE_CAVEAT = 'This adapter runs on the CPU, so its times say nothing about a GPU.';

export function describeRun({ id, kind, backend }: RunSummary): string {
  return `Run ${id}: ${kind} on ${backend}`;
}

export function describeInstrumentation({ timestamps, contents }: Instrumentation): string {
  if (timestamps) return contents ? 'timestamps and contents' : 'timestamps, no contents';
  return contents ? 'contents, no timestamps' : 'no timestamps or contents';
}
