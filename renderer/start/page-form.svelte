<script lang="ts" module>
  import { keptFields } from './kept-fields.svelte.ts';

  interface Fields {
    url: string;
    headless: boolean;
    light: boolean;
    seconds: number | null;
    launches: number | null;
  }

  const form = keptFields<Fields>('page-form', {
    url: '',
    headless: false,
    light: false,
    seconds: null,
    launches: null,
  });
</script>

<script lang="ts">
  import type { Request } from '../../shared/api.ts';

  interface Props {
    disabled: boolean;
    onsubmit: (request: Request<'recordPage'>) => void;
  }

  const { disabled, onsubmit }: Props = $props();

  function submit(event: SubmitEvent): void {
    event.preventDefault();
    const { url, headless, light, seconds, launches } = form;
    onsubmit({
      url: url.trim(),
      headless,
      light,
      durationSeconds: seconds ?? undefined,
      launches: launches ?? undefined,
    });
  }
</script>

<form onsubmit={submit}>
  <label for="url">Address</label>
  <input
    id="url"
    class="mono"
    type="text"
    placeholder="http://localhost:5173/"
    spellcheck="false"
    required
    bind:value={form.url}
  />

  <span>Stop after</span>
  <div class="field">
    <label class="field"><input type="number" min="0.1" step="any" bind:value={form.seconds} /> seconds,</label>
    <label class="field"><input type="number" min="1" bind:value={form.launches} /> launches,</label>
    <span class="muted clip">or when the browser closes</span>
  </div>

  <div class="field last">
    <label class="field"><input type="checkbox" bind:checked={form.headless} /> Headless</label>
    <label class="field spacer">
      <input type="checkbox" bind:checked={form.light} />
      Light <span class="muted clip">(no GPU times or contents)</span>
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

  input[type='number'] {
    width: 72px;
    height: 30px;
  }

  .last {
    grid-column: 2;
    gap: 14px;
  }
</style>
