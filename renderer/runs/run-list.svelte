<script lang="ts">
  import { messageOf } from '../../shared/errors.ts';
  import { failingStatusOf } from '../../shared/exit-status.ts';
  import type { RunSummary } from '../../shared/model.ts';
  import { getOpenedTrace, RECORDING_RUN } from '../trace/opened-trace.svelte.ts';
  import { describeInstrumentation, describeRun, describeSchedule } from '../../shared/run-text.ts';
  import ConfirmDialog from '../widgets/confirm-dialog.svelte';
  import Notice from '../widgets/notice.svelte';
  import Pane from '../widgets/pane.svelte';
  import Prose from '../widgets/prose.svelte';

  const { shown }: { shown: number } = $props();
  const opened = getOpenedTrace();
  let error = $state<string>();
  let deleting = $state.raw<RunSummary>();

  function compare(run: number): void {
    void opened.compare({ left: { trace: opened.path, run: RECORDING_RUN }, right: { trace: opened.path, run } });
  }

  function remove(run: number): void {
    error = undefined;
    opened.deleteRun(run).catch((failure: unknown) => (error = messageOf(failure)));
  }
</script>

<Pane title="Runs">
  {#if error !== undefined}<Notice level="error" ondismiss={() => (error = undefined)}>
      <Prose text={error} />
    </Notice>{/if}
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
          {#if failingStatusOf(run)}<span class="tag error">failed</span>{/if}
          {#if !run.complete}<span class="tag warning">incomplete</span>{/if}
          <span class="spacer"></span>
          {#if replay}
            <button title="Compare with the recording" disabled={opened.isComparing} onclick={() => compare(id)}>
              Compare
            </button>
            <button onclick={() => (deleting = run)}>Delete…</button>
          {/if}
        </div>
        {#if replay}<p><Prose text={replay.verdict} /></p>{/if}
        <p class="muted">
          {#if schedule !== null}Schedule: {schedule}.{/if} Ending: {run.ending}. Instrumentation: {describeInstrumentation(
            run.instrumentation,
          )}.
        </p>
      </li>
    {/each}
  </ul>
</Pane>
{#if deleting}
  {const run = $derived(deleting)}
  <ConfirmDialog
    question="Delete run {run.id}?"
    action="Delete"
    onconfirm={() => remove(run.id)}
    onclose={() => (deleting = undefined)}
  >
    <p><strong>{describeRun(run)}</strong></p>
    <p>This cannot be undone. A run from another machine, or one that met a race, may not come out the same again.</p>
  </ConfirmDialog>
{/if}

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
