<script lang="ts" module>
  import { keptFields } from './kept-fields.svelte.ts';

  const form = keptFields<{ command: string; folder: string | null; light: boolean }>('record-form', {
    command: '',
    folder: null,
    light: false,
  });
</script>

<script lang="ts">
  import type { Request } from '../../shared/api.ts';
  import { bridge } from '../client/bridge.ts';
  import { query } from '../client/query.svelte.ts';

  interface Props {
    disabled: boolean;
    onsubmit: (request: Request<'record'>) => void;
  }

  const { disabled, onsubmit }: Props = $props();
  const workingFolder = query('getWorkingFolder', () => ({}));
  const folder = $derived(form.folder ?? workingFolder.value ?? '');

  function submit(event: SubmitEvent): void {
    event.preventDefault();
    onsubmit({ command: form.command.trim(), folder, light: form.light });
  }

  async function pickFolder(): Promise<void> {
    form.folder = (await bridge.dialogs?.pickFolder()) ?? form.folder;
  }
</script>

<form onsubmit={submit}>
  <label for="command">Command</label>
  <div class="line">
    <input
      id="command"
      class="mono"
      type="text"
      placeholder="node app.mjs"
      spellcheck="false"
      required
      bind:value={form.command}
    />
  </div>

  <label for="folder">Working folder</label>
  <div class="line">
    <input
      id="folder"
      class="mono"
      type="text"
      spellcheck="false"
      required
      bind:value={() => folder, (typed) => (form.folder = typed)}
    />
    {#if bridge.dialogs}<button type="button" onclick={pickFolder}>Choose…</button>{/if}
  </div>

  <div class="line last">
    <label class="line">
      <input type="checkbox" bind:checked={form.light} />
      Light <span class="muted">(no GPU times or buffer contents)</span>
    </label>
    <button class="primary" {disabled}>Record</button>
  </div>
</form>

<style>
  form {
    display: grid;
    grid-template-columns: max-content minmax(0, 1fr);
    align-items: center;
    gap: 8px 14px;
  }

  .line {
    display: flex;
    align-items: center;
    gap: 6px;
  }

  .last {
    grid-column: 2;
    justify-content: space-between;
  }

  input {
    margin: 0;
  }

  input[type='text'] {
    flex: 1;
    min-width: 0;
  }
</style>
