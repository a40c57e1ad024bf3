<!-- @component A recording, while something else has the window. -->
<script lang="ts">
  import type { Recording } from '../client/job.svelte.ts';
  import RecordingStatus from './recording-status.svelte';

  interface Props {
    recording: Recording;
    /** Absent if the start page shows another. */
    onoutput: (() => void) | undefined;
    onopen: () => void;
    ondismiss: () => void;
  }

  const { recording, onoutput, onopen, ondismiss }: Props = $props();
</script>

<div class="card">
  <p class="field"><strong>Recording</strong> <code class="clip" title={recording.title}>{recording.title}</code></p>
  <p class="field">
    <RecordingStatus {recording} />
    <span class="spacer"></span>
    {#if onoutput}<button onclick={onoutput}>Show output</button>{/if}
    {#if recording.active}
      <button disabled={recording.state.phase === 'stopping'} onclick={() => recording.stop()}>Stop</button>
    {:else}
      {#if recording.value !== undefined}<button class="primary" onclick={onopen}>Open</button>{/if}
      <button onclick={ondismiss}>Dismiss</button>
    {/if}
  </p>
</div>

<style>
  .card {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 6px;
    padding: 8px 10px;
  }

  button,
  strong {
    flex: none;
  }
</style>
