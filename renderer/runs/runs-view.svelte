<script lang="ts">
  import type { RunSummary } from '../../shared/model.ts';
  import { getOpenedTrace } from '../trace/opened-trace.svelte.ts';
  import { READ_ONLY_CAVEAT } from '../../shared/run-text.ts';
  import Notice from '../widgets/notice.svelte';
  import Pane from '../widgets/pane.svelte';
  import Split from '../widgets/split.svelte';
  import RepeatOutcome from './repeat-outcome.svelte';
  import ReplayForm from './replay-form.svelte';
  import RunDetails from './run-details.svelte';
  import RunList from './run-list.svelte';

  const { shown }: { shown: RunSummary } = $props();
  const opened = getOpenedTrace();
</script>

{#snippet runs()}
  <div class="replay">
    <Pane title="Replay the recording">
      {#if opened.summary.readOnly}<Notice level="note">{READ_ONLY_CAVEAT}</Notice>{/if}
      <ReplayForm />
      {#if opened.repeated}<RepeatOutcome result={opened.repeated} />{/if}
    </Pane>
  </div>
  <RunList shown={shown.id} />
{/snippet}

{#snippet details()}
  <RunDetails trace={opened.summary} run={shown} />
{/snippet}

<Split label="Width of the runs" direction="row" initial="clamp(460px, 50%, 760px)" first={runs} second={details} />

<style>
  .replay {
    display: flex;
    flex: none;
    border-bottom: 1px solid var(--line);
  }
</style>
