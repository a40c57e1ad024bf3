<!-- @component A pane over the page, as tall as its contents. -->
<script lang="ts">
  import type { Snippet } from 'svelte';
  import Pane from './pane.svelte';

  interface Props {
    title: string;
    /** In pixels. */
    width: number;
    onclose: () => void;
    children: Snippet;
  }

  const { title, width, onclose, children }: Props = $props();
  let dialog: HTMLDialogElement;
</script>

<dialog
  aria-label={title}
  style:width="{width}px"
  bind:this={dialog}
  {onclose}
  {@attach (element) => element.showModal()}
>
  <Pane {title}>
    {#snippet tools()}
      <span class="spacer"></span>
      <button onclick={() => dialog.close()}>Close</button>
    {/snippet}
    <div>{@render children()}</div>
  </Pane>
</dialog>

<style>
  div {
    padding: 12px 14px;
  }
</style>
