<script lang="ts">
  import { bridge } from '../client/bridge.ts';

  const { onopen }: { onopen: (path: string) => void } = $props();
  let path = $state('');

  function submit(event: SubmitEvent): void {
    event.preventDefault();
    onopen(path.trim());
  }

  async function browse(): Promise<void> {
    const picked = await bridge.dialogs?.pickTrace();
    if (picked) onopen(picked);
  }
</script>

<form onsubmit={submit}>
  <input
    class="mono"
    type="text"
    aria-label="Trace path"
    placeholder={bridge.dialogs ? 'path/to/app.ktrace' : 'Path on the server'}
    spellcheck="false"
    required
    bind:value={path}
  />
  <button>Open</button>
  {#if bridge.dialogs}<button type="button" onclick={browse}>Browse…</button>{/if}
</form>

<style>
  form {
    display: flex;
    gap: 6px;
  }

  input {
    flex: 1;
    min-width: 0;
  }
</style>
