<script lang="ts">
  import type { Snippet } from 'svelte';
  import { describeAdapter, formatDuration } from '../../shared/format.ts';
  import type { TraceSummary } from '../../shared/model.ts';
  import HistoryButtons from '../shell/history-buttons.svelte';
  import PageMenu from '../shell/page-menu.svelte';
  import Logo from '../widgets/logo.svelte';
  import { fileName } from '../widgets/paths.ts';
  import {
    describeInstrumentation,
    describeRun,
    READ_ONLY_CAVEAT,
    SOFTWARE_CAVEAT,
    describeCounts,
  } from '../../shared/run-text.ts';
  import { getOpenedTrace } from '../trace/opened-trace.svelte.ts';
  import type { ShownRun } from '../trace/shown-run.ts';

  interface Props {
    trace: TraceSummary;
    run: ShownRun | undefined;
    onrun: (id: number) => void;
    onexport: () => void;
    onclose: () => void;
    /** The choice of view. */
    children: Snippet;
  }

  const { trace, run, onrun, onexport, onclose, children }: Props = $props();
  const opened = getOpenedTrace();
  const adapters = $derived(
    [...new Set(run?.summary.devices.map(({ adapter }) => describeAdapter({ ...adapter, software: false })))].join(
      '; ',
    ),
  );
</script>

<header>
  <div class="title">
    <HistoryButtons />
    <button class="home" onclick={onclose}><Logo size={20} /> Start page</button>
    <span class="muted" aria-hidden="true">/</span>
    <h1 class="clip" title={trace.path}>{fileName(trace.path)}</h1>
    {#if trace.readOnly}<span class="tag" title={READ_ONLY_CAVEAT}>read-only</span>{/if}
    {#if run}
      {#if trace.runs.length > 1}
        <select aria-label="Run" bind:value={() => run.summary.id, onrun}>
          {#each trace.runs as summary (summary.id)}
            <option value={summary.id}>{describeRun(summary)}</option>
          {/each}
        </select>
      {:else}
        <span class="muted clip run">{describeRun(run.summary)}</span>
      {/if}
      <span class="spacer"></span>
      {@render children()}
      <button onclick={onexport}>Export…</button>
    {/if}
    <PageMenu />
  </div>
  {#if run}
    {const { durationNs, instrumentation } = $derived(run.summary)}
    <ul aria-label="Run summary">
      {#each describeCounts(run.summary, opened.api) as count, index (index)}<li>{count}</li>{/each}
      <li>{formatDuration(durationNs)} in all</li>
      <li title="Timestamps and copies cost time. Compare times only between runs instrumented alike.">
        Instrumentation: {describeInstrumentation(instrumentation)}
      </li>
      <li class="adapter">
        <span class="clip" title={adapters}>{adapters || 'No device was created'}</span>
        {#if run.software}<span class="tag warning" title={SOFTWARE_CAVEAT}>software adapter</span>{/if}
      </li>
    </ul>
  {/if}
</header>

<style>
  header {
    flex: none;
    background: var(--chrome);
  }

  .title,
  ul {
    display: flex;
    align-items: center;
    gap: 8px;
    padding: 0 10px;
    border-bottom: 1px solid var(--line);
    white-space: nowrap;
  }

  .title {
    height: 36px;
    padding-left: 4px;
  }

  .home {
    display: flex;
    align-items: center;
    gap: 7px;
    height: 26px;
    padding: 0 6px;
    border: 0;
  }

  .home:not(:hover) {
    background: none;
  }

  h1 {
    font-size: 13.5px;
  }

  .run,
  select {
    flex-shrink: 4;
    max-width: 300px;
    margin-left: 8px;
  }

  ul {
    gap: 16px;
    height: 26px;
    background: var(--surface);
    color: var(--muted);
    font-size: 12px;
  }

  .adapter {
    display: flex;
    flex: 1;
    align-items: center;
    justify-content: end;
    gap: 8px;
    min-width: 0;
  }
</style>
