<!-- @component One of the engine's sentences, which quote code in backticks for the terminal. -->
<script lang="ts">
  const { text }: { text: string } = $props();
</script>

{#each text.split(/`([^`]+)`/) as part, index (index)}{#if index % 2}<code>{part}</code>{:else}{part}{/if}{/each}
