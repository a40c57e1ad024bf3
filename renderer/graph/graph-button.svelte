<script lang="ts">
  import type { RunAddress } from '../../shared/comparison.ts';
  import GraphDialog from './graph-dialog.svelte';

  const { run, launch, onlaunch }: { run: RunAddress; launch: number; onlaunch: (launch: number) => void } = $props();
  let isOpen = $state(false);
</script>

<button class="link" title="What feeds this launch, and what reads its output" onclick={() => (isOpen = true)}>
  Show graph…
</button>
{#if isOpen}<GraphDialog {run} {launch} {onlaunch} onclose={() => (isOpen = false)} />{/if}
