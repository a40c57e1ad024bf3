<script lang="ts">
  import { untrack } from 'svelte';
  import { SvelteMap } from 'svelte/reactivity';
  import { describeBarrier, openQuestions, type BarrierReport } from '../../shared/barriers.ts';
  import { SUBGROUP_SIZES, USUAL_SUBGROUP_SIZE } from '../../shared/replay.ts';
  import type { Job } from '../client/job.svelte.ts';
  import RunChanges from '../findings/run-changes.svelte';
  import UncheckedList from '../findings/unchecked-list.svelte';
  import type { SubgroupSize } from '../runs/cpu-settings.ts';
  import { getOpenedTrace, RECORDING_RUN } from '../trace/opened-trace.svelte.ts';
  import Notice from '../widgets/notice.svelte';
  import Placeholder from '../widgets/placeholder.svelte';
  import ImpliedBarriers from './implied-barriers.svelte';
  import KernelBarriers from './kernel-barriers.svelte';
  import RecordedBarriers from './recorded-barriers.svelte';

  const opened = getOpenedTrace();
  const { path: trace, place, jobs } = opened;
  /** By run, from the start of its first examination. */
  const examined = new SvelteMap<number, { readonly report?: BarrierReport; readonly isFull: boolean }>();
  const run = $derived(opened.shownRun);
  const report = $derived(examined.get(run)?.report);
  const isRunning = $derived(jobs.running('barriers', run) !== undefined);
  /** The size that is chosen, until a report or another run brings its own. */
  let subgroupSize = $derived((report?.subgroupSize ?? USUAL_SUBGROUP_SIZE) as SubgroupSize);

  function examine(full: boolean = examined.get(run)?.isFull ?? false): Promise<void> {
    jobs.withdraw('barriers', run);
    return follow(run, jobs.start('Examine barriers', 'barriers', { trace, run, full, subgroupSize }));
  }

  async function follow(asked: number, job: Job<'barriers'>): Promise<void> {
    examined.set(asked, examined.get(asked) ?? { isFull: false });
    const result = await job.result;
    if (result) examined.set(asked, { report: result, isFull: job.request.full ?? false });
    if (report && !isRunning) subgroupSize = report.subgroupSize as SubgroupSize;
  }

  // It runs each launch several times, so it waits until someone looks.
  $effect(() => {
    if (place.view !== 'barriers' || examined.has(run)) return;
    untrack(() => {
      const earlier = jobs.of('barriers').findLast((job) => job.run === run && job.state.phase !== 'failed');
      void (earlier ? follow(run, earlier) : examine());
    });
  });
</script>

<div class="tools">
  <span class="muted clip spacer">
    Launches run again on the CPU without each barrier. The answers hold for the shown run's code and inputs.
  </span>
  <label class="field" title="For judging whether the output would reveal a removal">
    <span class="muted">Subgroup size</span>
    <select
      bind:value={
        () => subgroupSize,
        (size) => {
          subgroupSize = size;
          void examine();
        }
      }
    >
      {#each SUBGROUP_SIZES as size (size)}<option value={size}>{size}</option>{/each}
    </select>
  </label>
  {#if report?.unchecked.some(({ sampled }) => sampled)}
    <button class="primary" disabled={isRunning} onclick={() => examine(true)}>Examine every launch</button>
  {/if}
</div>

{#if report}
  {#if !report.conclusive}
    <Notice level="warning"><strong>Not everything was examined:</strong> {openQuestions(report).join('; ')}.</Notice>
  {/if}
  <div class="report" aria-busy={isRunning}>
    <h2>Inside kernels</h2>
    <KernelBarriers {report} />
    {#if report.run !== RECORDING_RUN}
      <h2>Against the recording</h2>
      <RunChanges changes={report} describe={describeBarrier} />
    {/if}
    {#if opened.api.impliesBarriers}
      <h2>Implied between launches</h2>
      <ImpliedBarriers implied={report.implied} />
    {:else}
      <h2>Recorded between commands</h2>
      <RecordedBarriers {report} />
    {/if}
    {#if report.unchecked.length > 0}
      <h2>Not checked</h2>
      <UncheckedList unchecked={report.unchecked} />
    {/if}
  </div>
{:else if isRunning}
  <Placeholder loading>Examining barriers…</Placeholder>
{:else}
  <Placeholder>
    The barriers have not been examined. <button class="link" onclick={() => examine()}>Examine them</button>
  </Placeholder>
{/if}

<style>
  .tools {
    display: flex;
    flex: none;
    align-items: center;
    gap: 12px;
    padding: 6px 10px;
    border-bottom: 1px solid var(--line);
    background: var(--chrome);
  }

  .report {
    padding-bottom: 16px;
    overflow: auto;
    overflow-wrap: anywhere;
  }

  [aria-busy='true'] {
    opacity: 0.5;
  }

  h2 {
    padding: 14px 10px 4px;
    font-size: 13.5px;
  }
</style>
