<!-- @component Declares a buffer's shape and fields. Faulty layouts are accepted: finding their faults is the point. -->
<script lang="ts">
  import { untrack } from 'svelte';
  import { SCALAR_SIZES, type Scalar } from '../../shared/data-type.ts';
  import { messageOf } from '../../shared/errors.ts';
  import { nameOf, plural } from '../../shared/format.ts';
  import type { BufferLayout, Declaration } from '../../shared/layout.ts';
  import { declarationFor, layoutFor, layoutKey } from '../../shared/layout.ts';
  import type { ObjectRef } from '../../shared/model.ts';
  import { parseShape } from '../../shared/shape.ts';
  import { decodeUserText, TEXT_BYTES_TO_READ } from '../../shared/user-text.ts';
  import { getOpenedTrace } from '../trace/opened-trace.svelte.ts';
  import { READ_ONLY_CAVEAT } from '../../shared/run-text.ts';
  import Notice from '../widgets/notice.svelte';
  import { fileName } from '../widgets/paths.ts';
  import Prose from '../widgets/prose.svelte';
  import { saveText } from '../widgets/save-text.ts';

  interface Props {
    buffer: ObjectRef;
    onchange: () => void;
    onclose: () => void;
  }

  const SCALARS = Object.keys(SCALAR_SIZES) as Scalar[];
  const BLANK: BufferLayout = { stride: 4, fields: [{ name: '', type: 'u32', offset: 0 }] };

  const { buffer, onchange, onclose }: Props = $props();
  const opened = getOpenedTrace();
  const [storedKey, stored] = untrack(
    () => [layoutKey(opened.layouts, buffer), layoutFor(opened.layouts, buffer)] as const,
  );
  const key = $derived(storedKey ?? nameOf(buffer));
  const layout = $state(structuredClone(stored ?? BLANK));
  let shapeText = $state(untrack(() => declarationFor(opened.layouts, buffer).shape?.join(', ') ?? ''));
  const shape = $derived(parseShape(shapeText));
  const shapeProblem = $derived(shape || !shapeText.trim() ? '' : 'Give one to eight lengths above 0, such as 48, 40.');
  const isShapeAlone = $derived(!!shape && layout.fields.every(({ name }) => name === ''));
  const declaration = $derived<Declaration>(isShapeAlone ? { shape } : { ...$state.snapshot(layout), shape });
  /** Listed here since one whose buffer is not in the trace has no dialog of its own. */
  const others = $derived(Object.keys(opened.layouts).filter((name) => name !== layoutKey(opened.layouts, buffer)));
  let error = $state<string>();
  let form: HTMLFormElement;
  let filePicker: HTMLInputElement;

  function addField(): void {
    const offset = Math.max(...layout.fields.map(({ type, offset }) => offset + SCALAR_SIZES[type]));
    layout.fields.push({ name: '', type: 'u32', offset });
  }

  async function finish(change: Promise<void>): Promise<void> {
    try {
      await change;
      onchange();
      onclose();
    } catch (failure) {
      error = messageOf(failure);
    }
  }

  function removeOther(name: string): void {
    opened.setLayout(name, null).catch((failure: unknown) => (error = messageOf(failure)));
  }

  function apply(event: SubmitEvent): void {
    event.preventDefault();
    void finish(opened.setLayout(key, declaration));
  }

  async function textOf(file: File): Promise<string> {
    try {
      return decodeUserText(new Uint8Array(await file.slice(0, TEXT_BYTES_TO_READ).arrayBuffer()));
    } catch (cause) {
      throw new Error(`Cannot read ${file.name}: ${messageOf(cause)}.`, { cause });
    }
  }

  function importFile(): void {
    const file = filePicker.files?.[0];
    if (file) void finish(textOf(file).then((text) => opened.importLayouts(text)));
    // The same file, mended, must count as a change.
    filePicker.value = '';
  }

  function saveFile(): void {
    if (!form.reportValidity()) return;
    const name = `${fileName(opened.path).replace(/\.ktrace$/, '')}.layout.json`;
    saveText(name, `${JSON.stringify({ ...opened.layouts, [key]: declaration }, null, 2)}\n`);
  }
</script>

<dialog aria-label="Layout of {nameOf(buffer)}" {onclose} {@attach (dialog) => dialog.showModal()}>
  <form onsubmit={apply} bind:this={form}>
    <h2>Layout of <code>{nameOf(buffer)}</code></h2>
    <label>
      Shape
      <input
        placeholder="rows, columns"
        bind:value={shapeText}
        {@attach (input) => input.setCustomValidity(shapeProblem)}
      />
    </label>
    <p class="muted">
      Fields are for a packed buffer that kernels address by hand. They repeat from the start of the buffer, and are
      checked for misalignment and overlap.
      {#if opened.summary.readOnly}{READ_ONLY_CAVEAT}{/if}
    </p>
    <label>Stride <input type="number" min="1" required bind:value={layout.stride} /> bytes</label>
    <div class="fields">
      <span class="muted">Field</span>
      <span class="muted">Type</span>
      <span class="muted">Byte offset</span>
      <span></span>
      {#each layout.fields as field, index (field)}
        {const which = $derived(`field ${index + 1}`)}
        <input
          class="mono"
          aria-label="Name of {which}"
          required={!isShapeAlone}
          spellcheck="false"
          bind:value={field.name}
        />
        <select aria-label="Type of {which}" bind:value={field.type}>
          {#each SCALARS as scalar (scalar)}<option>{scalar}</option>{/each}
        </select>
        <input type="number" aria-label="Offset of {which}" min="0" required bind:value={field.offset} />
        <button
          type="button"
          aria-label="Remove {which}"
          disabled={layout.fields.length === 1}
          onclick={() => layout.fields.splice(index, 1)}
        >
          ×
        </button>
      {/each}
    </div>
    <p><button type="button" onclick={addField}>Add field</button></p>
    {#if others.length > 0}
      <details>
        <summary class="muted">{plural(others.length, 'other layout')} in this trace</summary>
        <ul>
          {#each others as name (name)}
            <li class="field">
              <code class="clip spacer">{name}</code>
              <button type="button" aria-label="Remove the layout of {name}" onclick={() => removeOther(name)}>
                Remove
              </button>
            </li>
          {/each}
        </ul>
      </details>
    {/if}
    {#if error !== undefined}<Notice level="error"><pre><Prose text={error} /></pre></Notice>{/if}
    <footer>
      <input type="file" accept=".json" aria-label="Layout file" hidden bind:this={filePicker} onchange={importFile} />
      <button type="button" onclick={() => filePicker.click()}>Import file…</button>
      <button type="button" onclick={saveFile}>Save as file…</button>
      {#if storedKey !== undefined}
        <button type="button" onclick={() => finish(opened.setLayout(key, null))}>Remove layout</button>
      {/if}
      <span class="spacer"></span>
      <button type="button" onclick={onclose}>Cancel</button>
      <button class="primary">Apply</button>
    </footer>
  </form>
</dialog>

<style>
  dialog {
    width: 500px;
    padding: 16px;
  }

  form {
    display: grid;
    gap: 10px;
  }

  h2,
  h2 code {
    font-size: 13.5px;
    overflow-wrap: anywhere;
  }

  input[type='number'] {
    width: 84px;
  }

  .fields {
    display: grid;
    grid-template-columns: minmax(0, 1fr) 70px auto auto;
    gap: 4px 6px;
  }

  details {
    min-width: 0;
  }

  li {
    margin-top: 4px;
  }

  footer {
    display: flex;
    gap: 6px;
    padding-top: 12px;
    border-top: 1px solid var(--line-soft);
  }
</style>
