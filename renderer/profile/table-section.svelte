<!-- @component One titled table of a profile. A long one scrolls under its heading. -->
<script lang="ts">
  import type { Snippet } from 'svelte';

  interface Props {
    title: string;
    /** How to read the figures. */
    note: string;
    /** It never scrolls. */
    isWhole?: boolean;
    /** The table's head and bodies. */
    children: Snippet;
  }

  const { title, note, isWhole = false, children }: Props = $props();
</script>

<section>
  <header>
    <h3>{title}</h3>
    <p class="muted">{note}</p>
  </header>
  <div class={{ scrolling: !isWhole }}><table class="plain" aria-label={title}>{@render children()}</table></div>
</section>

<style>
  section {
    margin: 10px 0 14px;
  }

  header {
    display: flex;
    align-items: baseline;
    gap: 10px;
    padding: 0 10px 2px;
  }

  h3 {
    flex: none;
    max-width: 50%;
    overflow-wrap: anywhere;
  }

  p {
    font-size: 11.5px;
  }

  .scrolling {
    max-height: 340px;
    overflow: auto;
  }

  table {
    width: 100%;
  }

  table :global(thead) {
    position: sticky;
    top: 0;
    background: var(--surface);
  }

  table :global(td.number) {
    white-space: nowrap;
  }
</style>
