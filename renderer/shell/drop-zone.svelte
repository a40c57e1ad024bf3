<!-- @component Takes a file that is dropped anywhere on the page. -->
<script lang="ts">
  import { bridge } from '../client/bridge.ts';

  interface Props {
    onopen: (path: string) => void;
    onerror: (message: string) => void;
  }

  const { onopen, onerror }: Props = $props();
  let over = $state(false);

  function ondragover(event: DragEvent): void {
    if (!event.dataTransfer?.types.includes('Files')) return;
    event.preventDefault();
    over = true;
  }

  function ondrop(event: DragEvent): void {
    over = false;
    const file = event.dataTransfer?.files[0];
    if (!file) return;
    event.preventDefault();
    const path = bridge.desktop?.pathOf(file);
    if (path) onopen(path);
    else if (bridge.desktop) onerror(`${file.name} is not a file on disk. Save it first.`);
    else onerror(`A browser cannot hand ${file.name} to the server. Open it by its path there.`);
  }
</script>

<svelte:window {ondragover} {ondrop} ondragleave={({ relatedTarget }) => (over &&= relatedTarget !== null)} />

{#if over}
  <div>
    {bridge.desktop ? 'Drop a trace to open it, or a .test file to run it' : 'Open files by their path on the server'}
  </div>
{/if}

<style>
  div {
    position: fixed;
    inset: 8px;
    z-index: 20;
    display: grid;
    place-items: center;
    border: 2px dashed var(--accent);
    border-radius: 10px;
    background: color-mix(in srgb, var(--selected) 90%, transparent);
    font-size: 16px;
    pointer-events: none;
  }
</style>
