<script lang="ts">
  import { untrack } from 'svelte';
  import { openQuestions, type BarrierReport } from '../../shared/barriers.ts';
  import { SUBGROUP_SIZES, USUAL_SUBGROUP_SIZE } from '../../shared/replay.ts';
  import UncheckedList from '../findings/unchecked-list.svelte';
  import type { SubgroupSize } from '../runs/cpu-settings.ts';
  import { getOpenedTrace } from '../trace/opened-trace.svelte.ts';
  import Notice from '../widgets/notice.svelte';
  import Placeholder from '../widgets/placeholder.svelte';
  import ImpliedBarriers from './implied-barriers.svelte';
  import KernelBarriers from './kernel-barriers.svelte';

  const { path: trace, place, jobs } = getOpenedTrace();
  const isRunning = $derived(jobs.isRunning('barriers'));
  let subgroupSize = $state<SubgroupSize>(USUAL_SUBGROUP_SIZE);
  let report = $state.raw<BarrierReport>();
  let isFull = false;
  let hasStarted = false;

  async function examine(full: boolean = isFull): Promise<void> {
    jobs.withdraw('barriers');
    const result = await jobs.run('Examine barriers', 'barriers', { trace, full, subgroupSize });
    if (result) [report, isFull] = [result, full];
    if (report && !isRunning) subgroupSize = report.subgroupSize as SubgroupSize;
  }

  // It runs each launch several times, so it waits until someone looks.
  $effect(() => {
    if (place.view !== 'barriers' || hasStarted) return;
    hasStarted = true;
    untrack(() => void examine());
  });
</script>

<div class="tools">
  <span class="muted clip spacer">
    Launches run again on the CPU without each barrier. The answers hold for the recorded inputs.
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
    <h2>Implied between launches</h2>
    <ImpliedBarriers implied={report.implied} />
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
