<script lang="ts">
  import type { Recording } from '../client/job.svelte.ts';
  import Notice from '../widgets/notice.svelte';
  import Pane from '../widgets/pane.svelte';
  import ProgramOutput from '../widgets/program-output.svelte';
  import Prose from '../widgets/prose.svelte';
  import RecordingStatus from './recording-status.svelte';

  const { recording, onopen }: { recording: Recording; onopen: (path: string) => void } = $props();
  const { state, progress } = $derived(recording);
</script>

<div class="panel">
  <Pane title="Recording">
    {#snippet tools()}
      <code class="clip spacer" title={recording.title}>{recording.title}</code>
      <RecordingStatus {recording} />
      {#if recording.active}
        {#if typeof progress?.fraction === 'number'}
          <progress aria-label="Progress" value={progress.fraction}></progress>
        {/if}
        <button disabled={state.phase === 'stopping'} onclick={() => recording.stop()}>Stop</button>
      {:else if state.phase === 'done'}
        <button onclick={() => onopen(state.result)}>Open the trace</button>
      {/if}
    {/snippet}
    {#if state.phase === 'failed'}<Notice level="error"><Prose text={state.message} /></Notice>{/if}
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
