<script lang="ts">
  import type { Recording } from '../client/job.svelte.ts';
  import Notice from '../widgets/notice.svelte';
  import Pane from '../widgets/pane.svelte';
  import ProgramOutput from '../widgets/program-output.svelte';

  const PHASES = { running: 'Running', stopping: 'Stopping…', done: 'Finished', failed: 'Failed' };

  const { recording }: { recording: Recording } = $props();
  const { state, progress } = $derived(recording);
</script>

<div class="panel">
  <Pane title="Recording">
    {#snippet tools()}
      <code class="clip spacer" title={recording.title}>{recording.title}</code>
      <span class="muted clip" role="status">
        {state.phase === 'running' && progress ? progress.message : PHASES[state.phase]}
      </span>
      {#if recording.active}
        {#if typeof progress?.fraction === 'number'}
          <progress aria-label="Progress" value={progress.fraction}></progress>
        {/if}
        <button disabled={state.phase === 'stopping'} onclick={() => recording.stop()}>Stop</button>
      {/if}
    {/snippet}
    {#if state.phase === 'failed'}<Notice level="error">{state.message}</Notice>{/if}
    <ProgramOutput {recording} />
  </Pane>
</div>

<style>
  .panel {
    display: flex;
    height: 240px;
    overflow: hidden;
    border: 1px solid var(--line);
    border-radius: 6px;
  }

  progress {
    width: 80px;
    accent-color: var(--accent);
  }
</style>
