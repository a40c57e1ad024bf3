<!-- @component One for each backend that generates source. -->
<script lang="ts">
  import { getOpenedTrace } from '../trace/opened-trace.svelte.ts';
  import GeneratedDialog from './generated-dialog.svelte';

  const { run, launch, kernel }: { run: number; launch: number; kernel: string } = $props();
  const opened = getOpenedTrace();
  let shown = $state<string>();
</script>

{#each opened.backends as { name, generates } (name)}
  {#if generates}
    <button title="The {generates.title} that Kernelscope generates from this kernel" onclick={() => (shown = name)}>
      {generates.title}…
    </button>
    {#if shown === name}
      <GeneratedDialog backend={name} {generates} {run} {launch} {kernel} onclose={() => (shown = undefined)} />
    {/if}
  {/if}
{/each}
