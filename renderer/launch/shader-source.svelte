<script lang="ts">
  import { EditorView } from '@codemirror/view';
  import type { Attachment } from 'svelte/attachments';
  import { shaderState, showLine } from './shader-editor.ts';

  interface Props {
    code: string;
    /** Marked, and scrolled to. */
    line: number | null;
    /** A new value scrolls to the line again. */
    visit: unknown;
  }

  const props: Props = $props();
  // Derived, so that another launch of the same kernel leaves the reader where they were.
  const code = $derived(props.code);
  const line = $derived(props.line);
  const visit = $derived(props.visit);

  const editor: Attachment<HTMLElement> = (parent) => {
    const view = new EditorView({ parent, state: shaderState(code) });
    $effect(() => {
      void visit;
      if (line !== null) showLine(view, line);
    });
    return () => view.destroy();
  };
</script>

<div {@attach editor}></div>

<style>
  div {
    flex: 1 1 0;
    min-height: 0;
    isolation: isolate;
  }
</style>
