import { defaultKeymap, history, historyKeymap, indentMore, indentWithTab } from '@codemirror/commands';
import { indentUnit } from '@codemirror/language';
import { lintGutter, type Diagnostic } from '@codemirror/lint';
import type { EditorState, Text } from '@codemirror/state';
import { EditorView, keymap } from '@codemirror/view';
import type { CompileMessage } from '../../shared/replay.ts';
import { shaderState } from './shader-editor.ts';
import { clamp } from '../widgets/clamp.ts';

const theme = EditorView.theme({
  '.cm-tooltip': { border: '1px solid var(--line)', backgroundColor: 'var(--surface)' },
  '.cm-lint-marker': { width: '9px', height: '9px', marginTop: '4px' },
});

/** At the cursor, as in other editors; a selection's lines are indented whole. */
function insertIndent(view: EditorView): boolean {
  const { state } = view;
  if (!state.selection.main.empty) return indentMore(view);
  view.dispatch(state.replaceSelection(state.facet(indentUnit)), { scrollIntoView: true, userEvent: 'input' });
  return true;
}

export function draftState(code: string): EditorState {
  return shaderState(code, [
    EditorView.contentAttributes.of({
      'aria-label': 'Edited WGSL',
      'aria-description': 'Press Escape, then Tab, to leave',
    }),
    indentUnit.of(/^(\t| {2,4})(?=\S)/m.exec(code)?.[1] ?? '  '),
    history(),
    // CodeMirror lets Tab leave the editor just after Escape.
    keymap.of([...defaultKeymap, ...historyKeymap, { ...indentWithTab, run: insertIndent }]),
    lintGutter(),
    theme,
  ]);
}

/** A message about the whole module has no place in it. */
export function diagnosticsOf(messages: readonly CompileMessage[], doc: Text): Diagnostic[] {
  return messages
    .filter(({ line }) => line > 0)
    .map(({ severity, message, line, column, length }) => {
      const span = doc.line(Math.min(line, doc.lines));
      const from = clamp(span.from + column - 1, span.from, span.to);
      return { severity, message, from, to: Math.min(from + length, doc.length) };
    });
}
