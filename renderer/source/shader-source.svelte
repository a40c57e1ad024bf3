<script lang="ts">
  import { Compartment, type Extension, type Text } from '@codemirror/state';
  import { EditorView } from '@codemirror/view';
  import type { Attachment } from 'svelte/attachments';
  import { READ_ONLY, shaderState, showLine, type LineScroll } from './shader-editor.ts';

  interface Props {
    code: string;
    /** Marked, and scrolled to. */
    line: number | null;
    /** A new value scrolls to the line again. */
    visit: unknown;
    scroll?: LineScroll;
    /** Gutters and decorations. It is called again when what it reads changes. */
    marks: (doc: Text) => Extension;
  }

  const props: Props = $props();
  // Derived, so that another launch of the same kernel leaves the reader where they were.
  const code = $derived(props.code);
  const line = $derived(props.line);
  const visit = $derived(props.visit);

  const editor: Attachment<HTMLElement> = (parent) => {
    const marks = new Compartment();
    const view = new EditorView({ parent, state: shaderState(code, [READ_ONLY, marks.of([])]) });
    $effect(() => view.dispatch({ effects: marks.reconfigure(props.marks(view.state.doc)) }));
    $effect(() => {
      void visit;
      if (line !== null) showLine(view, line, props.scroll);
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
