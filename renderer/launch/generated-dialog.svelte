<!-- @component What a backend compiles for one launch's kernel. -->
<script lang="ts">
  import { standardKeymap } from '@codemirror/commands';
  import { EditorState } from '@codemirror/state';
  import { EditorView, highlightSpecialChars, keymap, lineNumbers } from '@codemirror/view';
  import type { Attachment } from 'svelte/attachments';
  import type { Capabilities } from '../../shared/drivers.ts';
  import { query } from '../client/query.svelte.ts';
  import { getOpenedTrace } from '../trace/opened-trace.svelte.ts';
  import Pane from '../widgets/pane.svelte';
  import Placeholder from '../widgets/placeholder.svelte';
  import { saveText } from '../widgets/save-text.ts';
  import { EDITOR_THEME } from '../source/shader-editor.ts';

  interface Props {
    backend: string;
    generates: NonNullable<Capabilities['generates']>;
    run: number;
    launch: number;
    kernel: string;
    onclose: () => void;
  }

  const { backend, generates, run, launch, kernel, onclose }: Props = $props();
  const title = $derived(generates.title);
  const { path } = getOpenedTrace();
  const source = query('getGeneratedSource', () => ({ trace: path, backend, run, launch }));
  const code = $derived(source.value);
  let dialog: HTMLDialogElement;

  const viewer: Attachment<HTMLElement> = (parent) => {
    const extensions = [
      EditorState.readOnly.of(true),
      EditorView.contentAttributes.of({ 'aria-label': `${title} source` }),
      keymap.of(standardKeymap),
      lineNumbers(),
      highlightSpecialChars(),
      EDITOR_THEME,
    ];
    const view = new EditorView({ parent, doc: code, extensions });
    return () => view.destroy();
  };
</script>

<dialog aria-label="Generated {title}" bind:this={dialog} {onclose} {@attach (element) => element.showModal()}>
  <Pane title="Generated {title}">
    {#snippet tools()}
      <span class="muted clip spacer">Kernelscope’s translation of {kernel}</span>
      <button disabled={code === undefined} onclick={() => saveText(`${kernel}.${generates.extension}`, code ?? '')}>
        Save as file…
      </button>
      <button onclick={() => dialog.close()}>Close</button>
    {/snippet}
    {#if code === undefined}
      <Placeholder loading error={source.error}>Translating…</Placeholder>
    {:else}
      <div {@attach viewer}></div>
    {/if}
  </Pane>
</dialog>

<style>
  dialog {
    width: min(1100px, 90vw);
    height: 84vh;
  }

  dialog[open] {
    display: flex;
  }

  div {
    flex: 1 1 0;
    min-height: 0;
  }
</style>
