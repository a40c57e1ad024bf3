<script lang="ts">
  import type { RunAddress } from '../../shared/comparison.ts';
  import { query } from '../client/query.svelte.ts';
  import { getOpenedTrace } from '../trace/opened-trace.svelte.ts';
  import { describeRun, READ_ONLY_CAVEAT, SYNC_TEXTS } from '../../shared/run-text.ts';
  import { showRun } from '../trace/shown-run.ts';
  import { fileName } from '../widgets/paths.ts';
  import Placeholder from '../widgets/placeholder.svelte';
  import type { ComparedSide } from './compared-side.ts';
  import ComparisonResult from './comparison-result.svelte';
  import CpuChooser from './cpu-chooser.svelte';
  import RunChooser from './run-chooser.svelte';
  import SyncButton from './sync-button.svelte';

  const opened = getOpenedTrace();
  const { comparison } = $derived(opened);
  let choosing = $state<'schedule' | 'runs'>();
  const simulating = $derived(opened.backends.find(({ choosesSchedule }) => choosesSchedule)?.name);

  const other = query('openTrace', () =>
    comparison && comparison.right.trace !== opened.path ? { path: comparison.right.trace } : null,
  );
  const left = $derived(comparison && sideOf(comparison.left));
  const right = $derived(comparison && sideOf(comparison.right));

  function sideOf({ trace, run: id }: RunAddress): ComparedSide | undefined {
    if (trace === opened.path) {
      const run = opened.findRun(id);
      return run && { run, name: `Run ${id}`, showLaunch: (launch) => opened.place.showLaunch(launch, id) };
    }
    const summary = other.value?.runs.find((run) => run.id === id);
    const name = `${fileName(trace)} run ${id}`;
    return summary && { run: showRun(trace, summary, opened.colorOf), name, showLaunch: undefined };
  }
</script>

{#snippet chooser(which: typeof choosing, text: string)}
  <button aria-expanded={choosing === which} onclick={() => (choosing = choosing === which ? undefined : which)}>
    {text}
  </button>
{/snippet}

<div class="tools">
  <SyncButton />
  <button title={SYNC_TEXTS.batched.asks} disabled={opened.isComparing} onclick={() => opened.compareSync('batched')}>
    Take the syncs out
  </button>
  {#if simulating}
    <button
      title="Replays on the CPU without the implied barriers"
      disabled={opened.isComparing}
      onclick={() => opened.compareSync('none', { backend: simulating })}
    >
      {SYNC_TEXTS.none.asks}
    </button>
    {@render chooser('schedule', 'On the CPU…')}
  {/if}
  {@render chooser('runs', 'Choose two runs…')}
  {#if left && right}
    {const elsewhere = $derived(right.showLaunch ? '' : `${fileName(right.run.address.trace)}, `)}
    {const text = $derived(
      `${describeRun(left.run.summary)} · against · ${elsewhere}${describeRun(right.run.summary)}`,
    )}
    <span class="muted clip spacer number" title={text}>{text}</span>
  {/if}
</div>
{#if choosing === 'runs'}<RunChooser onclose={() => (choosing = undefined)} />{/if}
{#if choosing === 'schedule' && simulating}<CpuChooser backend={simulating} />{/if}

{#if comparison && left && right}
  {#key comparison}<ComparisonResult {comparison} sides={{ left, right }} />{/key}
{:else if comparison && opened.isSummaryFresh && (other.isFresh || comparison.right.trace === opened.path)}
  <Placeholder>
    Run {(left ? comparison.right : comparison.left).run} has been deleted, and its comparison with it.
  </Placeholder>
{:else if comparison || opened.isComparing}
  <Placeholder loading error={other.error ?? opened.error}>Comparing…</Placeholder>
{:else}
  <Placeholder>
    <strong>Does a sync change the result?</strong><br />
    Kernelscope replays the recording with a sync after every launch, or with its syncs taken out, and names the first launch
    that differs and why.
    {#if opened.summary.readOnly}{READ_ONLY_CAVEAT}{/if}
  </Placeholder>
{/if}

<style>
  .tools {
    display: flex;
    flex: none;
    align-items: center;
    gap: 6px;
    padding: 6px 10px;
    border-bottom: 1px solid var(--line);
    background: var(--chrome);
  }

  [aria-expanded='true'] {
    background: var(--selected);
  }
</style>
