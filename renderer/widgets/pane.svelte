<script lang="ts">
  import type { Snippet } from 'svelte';

  interface Props {
    title: string;
    /** Follows the title, in its bar. */
    tools?: Snippet;
    children: Snippet;
  }

  const { title, tools, children }: Props = $props();
</script>

<section aria-label={title}>
  <header>
    <h2>{title}</h2>
    {@render tools?.()}
  </header>
  {@render children()}
</section>

<style>
  section {
    display: flex;
    flex: 1;
    flex-direction: column;
    min-width: 0;
    min-height: 0;
  }

  header {
    display: flex;
    flex: none;
    align-items: center;
    gap: 8px;
    height: 30px;
    padding: 0 10px;
    border-bottom: 1px solid var(--line);
    background: var(--chrome);
  }

  h2 {
    white-space: nowrap;
  }
</style>
