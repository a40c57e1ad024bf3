<script lang="ts">
  import type { Snippet } from 'svelte';
  import { plural } from '../../shared/format.ts';
  import type { RunSummary } from '../../shared/model.ts';
  import { countLaunches } from '../../shared/run-text.ts';
  import Notice from '../widgets/notice.svelte';
  import Prose from '../widgets/prose.svelte';
  import { getOpenedTrace } from '../trace/opened-trace.svelte.ts';

  interface Props {
    run: RunSummary;
    onerrors: () => void;
    /** Further notices, which come first. */
    children: Snippet;
  }

  const { run, onerrors, children }: Props = $props();
  const opened = getOpenedTrace();
  const backend = $derived(opened.backendOf(run));
</script>

<div class="notices">
  {@render children()}
  {#if run.replay}<Notice level="note">
      <strong>This run is a replay.</strong>
      <Prose text={run.replay.verdict} />
      {backend?.caveat}
    </Notice>{/if}
  {#if !run.complete}
    <Notice level="warning"><strong>This run is incomplete:</strong> <Prose text={run.ending} />.</Notice>
  {/if}
  {#if run.errors + run.refused + run.dropped > 0}
    <Notice level="error">
      {#if run.errors > 0}<strong>The run raised {plural(run.errors, 'error')}.</strong>{/if}
      {#if run.refused > 0}{opened.api.title} refused {countLaunches(run.refused)}.{/if}
      {#if run.dropped > 0}It dropped {countLaunches(run.dropped)} along with a refused command.{/if}
      {#if run.errors > 0}<button class="link" onclick={onerrors}>Show errors</button>{/if}
    </Notice>
  {/if}
  {#if run.unsubmitted > 0}
    <Notice level="warning">The program encoded {countLaunches(run.unsubmitted)} that it never submitted.</Notice>
  {/if}
  {#if run.withoutContents + run.withoutTime > 0}
    <Notice level="note">
      {#if run.withoutContents > 0}Buffer contents were not recorded for {countLaunches(run.withoutContents)}.{/if}
      {#if run.withoutTime > 0 && backend?.timesLaunches === false}
        The {backend.name} backend measures no times, so launches sit at their submits and may overlap: choose them in the
        list.
      {:else if run.withoutTime > 0}
        GPU time was not measured for {countLaunches(run.withoutTime)}.
      {/if}
    </Notice>
  {/if}
</div>

<style>
  /* Short notices share a line, which leaves the height to the panes. */
  .notices {
    display: flex;
    flex: none;
    flex-wrap: wrap;
  }

  .notices > :global(*) {
    flex: 1 1 auto;
  }
</style>
