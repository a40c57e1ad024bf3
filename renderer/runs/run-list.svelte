<script lang="ts">
  import { messageOf } from '../../shared/errors.ts';
  import { getOpenedTrace, RECORDING_RUN } from '../trace/opened-trace.svelte.ts';
  import { describeInstrumentation, describeRun, describeSchedule } from '../../shared/run-text.ts';
  import Notice from '../widgets/notice.svelte';
  import Pane from '../widgets/pane.svelte';

  const { shown }: { shown: number } = $props();
  const opened = getOpenedTrace();
  let error = $state<string>();

  function compare(run: number): void {
    void opened.compare({ left: { trace: opened.path, run: RECORDING_RUN }, right: { trace: opened.path, run } });
  }

  function remove(run: number): void {
    error = undefined;
    opened.deleteRun(run).catch((failure: unknown) => (error = messageOf(failure)));
  }
</script>

<Pane title="Runs">
  {#if error !== undefined}<Notice level="error" ondismiss={() => (error = undefined)}>{error}</Notice>{/if}
  <ul aria-label="Runs">
    {#each opened.summary.runs as run (run.id)}
      {const { id, replay } = $derived(run)}
      {const schedule = $derived(describeSchedule(run, opened.backendOf(run)))}
      <li aria-label="Run {id}" aria-current={id === shown}>
        <div class="title">
          <button class="link" onclick={() => (opened.place.run = id)}><strong>{describeRun(run)}</strong></button>
          {#if replay?.matchesRecording === null}
            <span class="tag warning">not checked</span>
          {:else if replay}
            <span class="tag">{replay.matchesRecording ? '= matches' : '≠ differs from'} the recording</span>
          {/if}
          {#if !run.complete}<span class="tag warning">incomplete</span>{/if}
          <span class="spacer"></span>
          {#if replay}
            <button title="Compare with the recording" disabled={opened.isComparing} onclick={() => compare(id)}>
              Compare
            </button>
            <button onclick={() => remove(id)}>Delete</button>
          {/if}
        </div>
        {#if replay}<p>{replay.verdict}</p>{/if}
        <p class="muted">
          {#if schedule !== null}Schedule: {schedule}.{/if} Ending: {run.ending}. Instrumentation: {describeInstrumentation(
            run.instrumentation,
          )}.
        </p>
      </li>
    {/each}
  </ul>
</Pane>

<style>
  ul {
    overflow: auto;
  }

  li {
    padding: 6px 10px;
    border-bottom: 1px solid var(--line-soft);
    overflow-wrap: anywhere;
  }

  li[aria-current='true'] {
    background: var(--selected);
    box-shadow: inset 2px 0 var(--accent);
  }

  .title {
    display: flex;
    align-items: center;
    gap: 6px;
    min-height: 22px;
  }
</style>
