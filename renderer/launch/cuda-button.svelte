<script lang="ts">
  import CudaDialog from './cuda-dialog.svelte';

  const { run, launch, kernel }: { run: number; launch: number; kernel: string } = $props();
  let isOpen = $state(false);
</script>

<button title="The CUDA that Kernelscope generates from this kernel" onclick={() => (isOpen = true)}>CUDA…</button>
{#if isOpen}<CudaDialog {run} {launch} {kernel} onclose={() => (isOpen = false)} />{/if}
