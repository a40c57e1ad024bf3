<!-- @component A buffer diff over the history of its selected row: in one run, or in each of two. -->
<script lang="ts">
  import type { ComponentProps } from 'svelte';
  import BufferDiff from './buffer-diff.svelte';
  import ElementHistory from './element-history.svelte';

  interface Props extends ComponentProps<typeof BufferDiff> {
    histories: readonly Pick<ComponentProps<typeof ElementHistory>, 'title' | 'side' | 'launch'>[];
    /** For a pane that is wide and low. */
    isBeside?: boolean;
  }

  let { histories, isBeside = false, preferred = $bindable('layout'), ...shown }: Props = $props();
  let diff = $state<ReturnType<typeof BufferDiff>>();
  const element = $derived(diff?.selection());
</script>

<div class={['both', { beside: isBeside }]}>
  <BufferDiff bind:this={diff} bind:preferred {...shown} />
  {#if element && histories.length > 0}
    <div class="histories">
      {#each histories as history (history.side)}
        <ElementHistory {...history} {element} onclose={() => diff?.deselect()} />
      {/each}
    </div>
  {/if}
</div>

<style>
  .both,
  .histories {
    display: flex;
    flex-direction: column;
    min-width: 0;
    min-height: 0;
  }

  .both {
    flex: 1;
  }

  .beside {
    flex-direction: row;
  }

  .histories {
    flex: 0 0 30%;
    border-top: 1px solid var(--line);
  }

  .beside .histories {
    border-top: 0;
    border-left: 1px solid var(--line);
  }

  .histories > :global(section + section) {
    border-top: 1px solid var(--line);
  }
</style>
