<script lang="ts">
  import { untrack } from 'svelte';
  import type { LaunchDetails } from '../../shared/model.ts';
  import { query } from '../client/query.svelte.ts';
  import { SOFTWARE_CAVEAT } from '../../shared/run-text.ts';
  import type { ShownRun } from '../trace/shown-run.ts';
  import { clamp } from '../widgets/clamp.ts';
  import Pane from '../widgets/pane.svelte';
  import Placeholder from '../widgets/placeholder.svelte';
  import {
    centered,
    confined,
    overlaps,
    padded,
    panned,
    rangeOf,
    spanOf,
    zoomed,
    type TimeRange,
  } from './time-range.ts';
  import TimelineChart from './timeline-chart.svelte';

  interface Props {
    run: ShownRun;
    selected: LaunchDetails | undefined;
    onselect: (launch: number) => void;
  }

  /** Launches without a time sit at their submit, out of order, so each end is judged by more than one. */
  const END_SAMPLE = 64;

  const { run, selected, onselect }: Props = $props();
  const { launches, durationNs } = $derived(run.summary);
  const timed = $derived(run.summary.instrumentation.timestamps);

  const head = query('listLaunches', () => ({ ...run.address, start: 0, count: END_SAMPLE }));
  const tail = query('listLaunches', () => ({
    ...run.address,
    start: Math.max(0, launches - END_SAMPLE),
    count: END_SAMPLE,
  }));
  const launchRange = $derived.by<TimeRange | undefined>(() => {
    if (!head.value || !tail.value) return undefined;
    const ends = [...head.value, ...tail.value].map(rangeOf);
    if (ends.length === 0) return { fromNs: 0, toNs: durationNs };
    return { fromNs: Math.min(...ends.map(({ fromNs }) => fromNs)), toNs: Math.max(...ends.map(({ toNs }) => toNs)) };
  });
  const wholeRun = $derived(padded({ fromNs: 0, toNs: Math.max(durationNs, launchRange?.toNs ?? 0) }, 0.04));

  /** Null while fitted to the launches. */
  let chosen = $state.raw<TimeRange | null>(null);
  const range = $derived(chosen ?? (launchRange && framed(launchRange, 0.04)));

  /** An instant has no length to fit, so it gets a share of the run around it. */
  function framed(target: TimeRange, margin: number): TimeRange {
    return spanOf(target) > 0 ? padded(target, margin) : centered(zoomed(wholeRun, 0.02), target.fromNs);
  }

  function show(wanted: TimeRange): void {
    chosen = confined(wanted, wholeRun);
  }

  function zoom(factor: number): void {
    if (!range) return;
    const anchor = selected ? (selected.startNs - range.fromNs) / spanOf(range) : -1;
    show(zoomed(range, factor, anchor >= 0 && anchor <= 1 ? anchor : 0.5));
  }

  function pan(share: number): void {
    if (range) show(panned(range, spanOf(range) * share));
  }

  function fitSelected(): void {
    if (selected) show(framed(rangeOf(selected), 2));
  }

  function step(by: number): void {
    if (selected) onselect(clamp(selected.launch + by, 0, launches - 1));
  }

  const keys: Record<string, () => void> = {
    w: () => zoom(0.5),
    '+': () => zoom(0.5),
    '=': () => zoom(0.5),
    s: () => zoom(2),
    '-': () => zoom(2),
    a: () => pan(-0.2),
    d: () => pan(0.2),
    f: fitSelected,
    0: () => (chosen = null),
    ArrowLeft: () => step(-1),
    ArrowRight: () => step(1),
  };

  function onkeydown(event: KeyboardEvent): void {
    const action = keys[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  }

  // A new selection is brought into view, but panning away from it is the user's choice.
  const selectedNumber = $derived(selected?.launch);
  $effect(() => {
    void selectedNumber;
    untrack(() => {
      if (selected && range && !overlaps(range, rangeOf(selected))) show(centered(range, selected.startNs));
    });
  });
</script>

<Pane title="Timeline">
  {#snippet tools()}
    {#if run.software}<span class="tag warning" title={SOFTWARE_CAVEAT}>software times</span>{/if}
    <span class="legend muted clip spacer">
      {#if timed}
        GPU times are measured; their place on the host clock is aligned, not measured.
      {:else}
        Launches were not timed, and are shown at their submits.
      {/if}
      {#if run.summary.withoutTime > 0}<span>○ not measured</span>{/if}
      {#if run.summary.errors > 0}<span>✕ error, or did not run</span>{/if}
    </span>
    <div role="group" aria-label="Zoom">
      <button aria-label="Zoom out" title="Zoom out (S)" onclick={() => zoom(2)}>−</button>
      <button aria-label="Zoom in" title="Zoom in (W)" onclick={() => zoom(0.5)}>+</button>
      <button title="Fit the selected launch (F)" disabled={!selected} onclick={fitSelected}>Fit selected</button>
      <button title="Fit all launches (0)" onclick={() => (chosen = null)}>Fit launches</button>
      <button title="Show the run from its start" onclick={() => show(wholeRun)}>Whole run</button>
    </div>
  {/snippet}
  {#if range}
    <TimelineChart {run} {range} {selected} onrange={show} {onselect} {onkeydown} />
  {:else}
    <Placeholder loading error={head.error ?? tail.error}>Loading the timeline…</Placeholder>
  {/if}
</Pane>

<style>
  .legend {
    font-size: 12px;
  }

  .legend span {
    margin-left: 12px;
  }

  [role='group'] {
    display: flex;
    gap: 4px;
  }
</style>
