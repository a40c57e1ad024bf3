/** The current line and the breakpoints, in the source. */
import { RangeSet, type Extension, type Text } from '@codemirror/state';
import { Decoration, EditorView, gutter, GutterMarker, lineNumbers } from '@codemirror/view';
import type { Statement } from '../../shared/debugger.ts';

class Sign extends GutterMarker {
  constructor(
    private readonly name: string,
    private readonly style: string,
  ) {
    super();
  }

  override toDOM(): Node {
    return Object.assign(document.createElement('span'), { className: this.style, role: 'img', ariaLabel: this.name });
  }
}

const BREAKPOINT = new Sign('Breakpoint', 'cm-breakpoint');
const CURRENT = new Sign('About to run', 'cm-current');

const theme = EditorView.theme({
  '.cm-gutters': { cursor: 'pointer' },
  '.cm-steps .cm-gutterElement': { position: 'relative', width: '26px' },
  '.cm-breakpoint, .cm-current': { position: 'absolute', top: '4px', width: '10px', height: '10px' },
  '.cm-breakpoint': { left: '5px', borderRadius: '50%', backgroundColor: 'var(--error)' },
  '.cm-current': { left: '17px', clipPath: 'polygon(0 0, 90% 50%, 0 100%)', backgroundColor: 'var(--accent)' },
  '.cm-statement': { boxShadow: '0 1.5px var(--accent)' },
  '.cm-line.cm-activeLine': { backgroundColor: 'transparent' },
  '.cm-line.cm-currentLine': { backgroundColor: 'var(--selected)' },
});

export function debugMarks(
  doc: Text,
  current: Statement,
  breakpoints: readonly number[],
  ontoggle: (line: number) => void,
): Extension {
  const startOf = (line: number): number => doc.line(Math.min(line, doc.lines)).from;
  const { from, to } = doc.lineAt(startOf(current.line));
  const signs = [...breakpoints.map((line) => BREAKPOINT.range(startOf(line))), CURRENT.range(from)];
  const start = Math.min(from + current.column - 1, to);
  const end = Math.min(start + current.length, to);
  const decorations = [Decoration.line({ class: 'cm-currentLine' }).range(from)];
  // A line may hold several steps, as the head of a `for` does.
  if (end > start) decorations.push(Decoration.mark({ class: 'cm-statement' }).range(start, end));
  const domEventHandlers = {
    click(_: EditorView, { from }: { from: number }): boolean {
      ontoggle(doc.lineAt(from).number);
      return true;
    },
  };
  return [
    gutter({ class: 'cm-steps', markers: () => RangeSet.of(signs, true), renderEmptyElements: true, domEventHandlers }),
    lineNumbers({ domEventHandlers }),
    EditorView.decorations.of(Decoration.set(decorations, true)),
    theme,
  ];
}
