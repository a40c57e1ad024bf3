<!-- @component Floats over the page, so that a short job does not move the panes. -->
<script lang="ts">
  import type { Snippet } from 'svelte';
  import { dismiss } from '../client/job-list.svelte.ts';
  import type { Job } from '../client/job.svelte.ts';
  import Notice from './notice.svelte';
  import { fileName } from './paths.ts';
  import Prose from './prose.svelte';

  interface Props {
    jobs: readonly Job[];
    /** The owner that is on screen. Any other's jobs name their trace. */
    shownOwner: string | undefined;
    /** Further list items. */
    children: Snippet;
  }

  const { jobs, shownOwner, children }: Props = $props();
  // A check starts unasked and can be long, so the Findings view shows it while it runs.
  const shown = $derived(
    jobs.filter(({ method, owner, state, active }) =>
      active ? method !== 'check' || owner !== shownOwner : state.phase === 'failed',
    ),
  );

  function titleOf({ title, owner }: Job): string {
    return owner === null || owner === shownOwner ? title : `${title}, in ${fileName(owner)}`;
  }
</script>

<ul aria-label="Jobs">
  {@render children()}
  {#each shown as job (job)}
    {const { state, progress } = $derived(job)}
    {const title = $derived(titleOf(job))}
    <li aria-label={title}>
      {#if state.phase === 'failed'}
        <Notice level={state.cancelled ? 'note' : 'error'} ondismiss={() => dismiss(job)}>
          <strong>{title}</strong>
          <p class="message"><Prose text={state.message} /></p>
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

  ul > :global(li) {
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
