<script lang="ts">
  import type { Recording } from '../client/job.svelte.ts';
  import { terminalText } from './terminal-text.ts';

  const { recording }: { recording: Recording } = $props();
  const text = $derived(terminalText(recording.printed.text));
</script>

<!-- The reversed column keeps the end in view, unless the user has scrolled up. -->
<div class="output" role="log" aria-label="Program output">
  <div class="lines">
    {#if recording.printed.truncated}<p class="muted">Earlier output is not kept.</p>{/if}
    {#if text !== ''}
      <pre>{text}</pre>
    {:else}
      <p class="muted">{recording.active ? 'No output yet.' : 'The program printed nothing.'}</p>
    {/if}
  </div>
</div>

<style>
  .output {
    display: flex;
    flex: 1;
    flex-direction: column-reverse;
    min-height: 0;
    overflow: auto;
  }

  .lines {
    flex: 1 0 auto;
    padding: 8px 10px;
  }
</style>
