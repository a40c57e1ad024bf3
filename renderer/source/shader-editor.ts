import { standardKeymap } from '@codemirror/commands';
import { bracketMatching, HighlightStyle, syntaxHighlighting } from '@codemirror/language';
import { EditorState, type Extension } from '@codemirror/state';
import { EditorView, highlightActiveLine, highlightSpecialChars, keymap, lineNumbers } from '@codemirror/view';
import { tags } from '@lezer/highlight';
import { shaderLanguage } from './shader-language.ts';

const colors = HighlightStyle.define([
  { tag: tags.keyword, color: 'var(--code-keyword)' },
  { tag: tags.typeName, color: 'var(--code-type)' },
  { tag: [tags.number, tags.bool], color: 'var(--code-number)' },
  { tag: tags.annotation, color: 'var(--code-attribute)' },
  { tag: tags.comment, color: 'var(--code-comment)' },
]);

export const EDITOR_THEME = EditorView.theme({
  '&': { height: '100%', fontSize: '11.5px' },
  '&.cm-focused': { outline: 'none' },
  '.cm-scroller': { fontFamily: 'var(--mono)', lineHeight: '18px', outline: 'none' },
  '.cm-content': { caretColor: 'var(--text)' },
  '.cm-gutters': { border: 'none', backgroundColor: 'var(--surface)', color: 'var(--faint)' },
  '.cm-lineNumbers .cm-gutterElement': { minWidth: '36px', paddingRight: '8px' },
  '.cm-activeLine': { backgroundColor: 'var(--hover)' },
  '&.cm-focused .cm-matchingBracket': { backgroundColor: 'var(--selected)' },
});

export const READ_ONLY = [
  EditorState.readOnly.of(true),
  EditorView.contentAttributes.of({ 'aria-label': 'Shader source' }),
];

export function shaderState(code: string, behaviour: Extension): EditorState {
  return EditorState.create({
    doc: code,
    extensions: [
      behaviour,
      keymap.of(standardKeymap),
      lineNumbers(),
      highlightActiveLine(),
      highlightSpecialChars(),
      bracketMatching(),
      shaderLanguage,
      syntaxHighlighting(colors),
      EDITOR_THEME,
    ],
  });
}

export type LineScroll = 'start' | 'center' | 'nearest';

/** Puts the cursor on a line and, by default, that line near the top, since what follows it is what matters. */
export function showLine(view: EditorView, line: number, y: LineScroll = 'start'): void {
  const { doc } = view.state;
  const { from } = doc.line(Math.min(Math.max(1, line), doc.lines));
  view.dispatch({ selection: { anchor: from }, effects: EditorView.scrollIntoView(from, { y, yMargin: 38 }) });
}
