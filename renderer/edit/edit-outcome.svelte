<script lang="ts">
  import type { EditResult } from '../../shared/comparison.ts';
  import { formatCount, formatDuration } from '../../shared/format.ts';
  import { describeTimeChange, headlineOf } from '../trace/comparison-text.ts';
  import DifferenceDiff from '../compare/difference-diff.svelte';
  import KernelName from '../launch/kernel-name.svelte';
  import { getOpenedTrace } from '../trace/opened-trace.svelte.ts';
  import { SOFTWARE_CAVEAT } from '../../shared/run-text.ts';
  import Notice from '../widgets/notice.svelte';
  import Pane from '../widgets/pane.svelte';
  import EditVerdict from './edit-verdict.svelte';
  import Prose from '../widgets/prose.svelte';

  interface Props {
    result: EditResult;
    /** The code has changed since. */
    isStale: boolean;
  }

  const { result, isStale }: Props = $props();
  const opened = getOpenedTrace();
  const { comparison, times } = $derived(result);
  const run = $derived(opened.findRun(result.run));
  const divergence = $derived(comparison.firstDivergence);

  function showFindings(): void {
    opened.place.run = result.run;
    opened.place.view = 'findings';
  }
</script>

<Pane title="Against the original">
  {#snippet tools()}
    <span class="muted clip spacer">run {result.run}, with run {result.baseline} as the original</span>
    <button onclick={showFindings}>Show its findings</button>
    <button onclick={() => opened.showComparison(comparison)}>Show in Compare</button>
  {/snippet}
  {#if isStale}<Notice level="warning">The code has changed since this replay.</Notice>{/if}
  <div class="outcome">
    <EditVerdict run={result.run} />
    <h3>{headlineOf(comparison)}</h3>
    <p><Prose text={comparison.summary} /></p>
    <p class="muted"><Prose text={result.verdict} /></p>
    {#if run}
      <table class="plain" aria-label="Kernel times">
        <thead>
          <tr>
            <th>Kernel</th>
            <th class="number">Launches</th>
            <th class="number">Original median</th>
            <th class="number">Edited median</th>
            <th>
              Change
              {#if run.software}<span class="tag warning" title={SOFTWARE_CAVEAT}>software times</span>{/if}
            </th>
          </tr>
        </thead>
        <tbody>
          {#each times as { kernel, launches, originalNs, editedNs, withinNoise }, index (index)}
            <tr>
              <td class="kernel"><KernelName {run} {kernel} /></td>
              <td class="number">{formatCount(launches)}</td>
              {#each [originalNs, editedNs] as ns, side (side)}
                <td class="number">{ns === null ? 'not measured' : formatDuration(ns)}</td>
              {/each}
              <td>
                {originalNs === null || editedNs === null ? '' : describeTimeChange(originalNs, editedNs, withinNoise)}
              </td>
            </tr>
          {/each}
        </tbody>
      </table>
    {/if}
  </div>
  {#if divergence?.output}
    <DifferenceDiff {divergence} difference={divergence.output} leftName="Original" rightName="Edited" />
  {/if}
</Pane>

<style>
  .outcome {
    display: grid;
    flex: none;
    gap: 4px;
    max-height: 70%;
    padding: 10px 0;
    overflow: auto;
  }

  .outcome:not(:last-child) {
    border-bottom: 1px solid var(--line);
  }

  h3,
  p {
    padding: 0 10px;
    overflow-wrap: anywhere;
  }

  h3 {
    font-size: 13.5px;
  }

  table {
    margin-top: 6px;
  }

  .kernel > :global(*) {
    display: block;
    max-width: 180px;
  }
</style>
