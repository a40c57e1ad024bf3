import type { RunSummary } from '../../shared/model.ts';

/** As many as theme.css defines. */
const KERNEL_COLORS = 8;

/** The run that a view shows, and what all its panes must agree on. */
export interface ShownRun {
  /** Names the run in a request. */
  readonly address: { readonly trace: string; readonly run: number };
  readonly summary: RunSummary;
  /** Its times come from a software adapter, and are labelled so. */
  readonly software: boolean;
  /** The name of a CSS variable. */
  readonly colorOf: (kernel: string) => string;
}

/** Deals colours in order of first appearance: hashing names would give two of four kernels one colour half the time. */
export function kernelPalette(): ShownRun['colorOf'] {
  const slots = new Map<string, number>();
  return (kernel) => {
    if (!slots.has(kernel)) slots.set(kernel, slots.size % KERNEL_COLORS);
    return `--kernel-${slots.get(kernel)}`;
  };
}

export function showRun(trace: string, summary: RunSummary, colorOf: ShownRun['colorOf']): ShownRun {
  const software = summary.devices.some(({ adapter }) => adapter.software);
  return { address: { trace, run: summary.id }, summary, software, colorOf };
}
