<!-- @component One of the engine's sentences, which are written for the terminal. -->
<script lang="ts">
  import { proseParts } from './app-wording.ts';

  const { text }: { text: string | null | undefined } = $props();
</script>

{#each proseParts(text ?? '') as part, index (index)}{#if index % 2}<code>{part}</code>{:else}{part}{/if}{/each}
