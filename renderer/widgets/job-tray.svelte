<!-- @component Floats over the page, so that a short job does not move the panes. -->
<script lang="ts">
  import type { JobList } from '../client/job-list.svelte.ts';
  import Notice from './notice.svelte';

  const { jobs }: { jobs: JobList } = $props();
  // A check starts unasked and can be long, so the Findings view shows it while it runs.
  const shown = $derived(jobs.all.filter(({ method, active }) => method !== 'check' || !active));
</script>

<ul aria-label="Jobs">
  {#each shown as job (job)}
    {const { title, state, progress } = $derived(job)}
    <li aria-label={title}>
      {#if state.phase === 'failed'}
        <Notice level={state.cancelled ? 'note' : 'error'} ondismiss={() => jobs.dismiss(job)}>
          <strong>{title}</strong>
          <p class="message">{state.message}</p>
        </Notice>
      {:else}
        <div class="running">
          <strong class="clip">{title}</strong>
          <button disabled={state.phase === 'stopping'} onclick={() => job.stop()}>Cancel</button>
          <span class="muted clip">
            {state.phase === 'stopping' ? 'Cancelling…' : (progress?.message ?? 'Starting…')}
          </span>
          {#if typeof progress?.fraction === 'number'}
            <progress aria-label="Progress" value={progress.fraction}></progress>
          {:else}
            <progress aria-label="Progress"></progress>
          {/if}
        </div>
      {/if}
    </li>
  {/each}
</ul>

<style>
  ul {
    position: fixed;
    right: 16px;
    bottom: 16px;
    z-index: 5;
    display: grid;
    grid-template-columns: 400px;
    gap: 6px;
  }

  li {
    overflow: hidden;
    border: 1px solid var(--line);
    border-radius: 6px;
    background: var(--surface);
    box-shadow: 0 4px 14px var(--shadow);
    animation: appear 0.2s 0.2s backwards;
  }

  li > :global(.notice) {
    padding: 8px 10px;
    border: 0;
  }

  .message {
    white-space: pre-wrap;
  }

  .running {
    display: grid;
    grid-template-columns: minmax(0, 1fr) 64px;
    align-items: center;
    gap: 2px 10px;
    padding: 8px 10px;
  }

  progress {
    width: 100%;
    accent-color: var(--accent);
  }

  @keyframes appear {
    from {
      opacity: 0;
    }
  }
</style>
