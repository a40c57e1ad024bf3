<!-- @component The editor of one draft, with what the compiler says of it. -->
<script lang="ts">
  import { setDiagnostics } from '@codemirror/lint';
  import { EditorView } from '@codemirror/view';
  import { untrack } from 'svelte';
  import type { Attachment } from 'svelte/attachments';
  import type { CompileMessage } from '../../shared/replay.ts';
  import { showLine } from '../source/shader-editor.ts';
  import { diagnosticsOf } from '../source/draft-state.ts';
  import type { Draft } from '../trace/drafts.svelte.ts';

  interface Props {
    draft: Draft;
    /** Undefined while they are not known for the present code. */
    messages: readonly CompileMessage[] | undefined;
    onchange: (draft: Draft) => void;
  }

  const props: Props = $props();
  const draft = $derived(props.draft);
  let view: EditorView | undefined;

  /** As a change, so that it can be undone. */
  export function revert(): void {
    view?.dispatch({ changes: { from: 0, to: view.state.doc.length, insert: draft.original } });
  }

  const editor: Attachment<HTMLElement> = (parent) => {
    const edited = draft;
    const created = new EditorView({
      parent,
      state: untrack(() => edited.state),
      dispatchTransactions(transactions, self) {
        self.update(transactions);
        edited.state = self.state;
        if (transactions.some(({ docChanged }) => docChanged)) props.onchange(edited);
      },
    });
    view = created;
    $effect(() => {
      if (!edited.visit) return;
      showLine(created, edited.visit.line);
      created.focus();
    });
    $effect(() => {
      const { messages } = props;
      if (messages) created.dispatch(setDiagnostics(created.state, diagnosticsOf(messages, created.state.doc)));
    });
    return () => created.destroy();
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
