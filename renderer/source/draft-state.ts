import { defaultKeymap, history, historyKeymap } from '@codemirror/commands';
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

export function draftState(code: string): EditorState {
  return shaderState(code, [
    EditorView.contentAttributes.of({ 'aria-label': 'Edited WGSL' }),
    history(),
    keymap.of([...defaultKeymap, ...historyKeymap]),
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
