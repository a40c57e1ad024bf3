<!-- @component Stands where content would be: empty, loading or failed. -->
<script lang="ts">
  import type { Snippet } from 'svelte';
  import Prose from './prose.svelte';

  interface Props {
    loading?: boolean;
    /** Shown instead of the children. */
    error?: string;
    children?: Snippet;
  }

  const { loading = false, error, children }: Props = $props();
</script>

{#if error !== undefined}
  <div class="placeholder failed" role="alert"><p><Prose text={error} /></p></div>
{:else}
  <div class={['placeholder', { loading }]} aria-busy={loading}><p>{@render children?.()}</p></div>
{/if}

<style>
  .placeholder {
    display: grid;
    flex: 1;
    place-items: center;
    min-height: 0;
    padding: 16px;
    overflow: auto;
    color: var(--muted);
    text-align: center;
  }

  p {
    max-width: 60ch;
    overflow-wrap: anywhere;
  }

  .failed {
    color: var(--error);
  }

  /* Most answers come within a frame or two, and a message that flashes by is noise. */
  .loading {
    animation: appear 0.2s 0.2s backwards;
  }

  @keyframes appear {
    from {
      opacity: 0;
    }
  }
</style>
