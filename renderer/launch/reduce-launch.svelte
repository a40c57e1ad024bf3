<script lang="ts">
  import { getOpenedTrace } from '../trace/opened-trace.svelte.ts';

  const { run, launch }: { run: number; launch: number } = $props();
  const opened = getOpenedTrace();
  let saved = $state.raw<{ readonly run: number; readonly launch: number; readonly path: string }>();

  async function save(run: number, launch: number): Promise<void> {
    const path = await opened.change(`Save launch ${launch} as a small trace`, 'reduce', {
      trace: opened.path,
      run,
      launch,
    });
    if (path !== undefined) saved = { run, launch, path };
  }
</script>

<div>
  {#if saved?.run === run && saved.launch === launch}
    {const { path } = $derived(saved)}
    <p role="status">
      Saved as <code>{path}</code>
      <button class="link" onclick={() => opened.openAnother(path)}>Open it</button>
    </p>
  {:else}
    <button
      title="A trace of this launch, with its code and inputs in this run, for a bug report"
      disabled={opened.jobs.isRunning('reduce')}
      onclick={() => save(run, launch)}
    >
      Save as small trace
    </button>
  {/if}
</div>

<style>
  div {
    margin-top: 8px;
    padding: 10px 10px 0;
    border-top: 1px solid var(--line-soft);
    overflow-wrap: anywhere;
  }
</style>
