/** Each counted line's figure in a gutter, and its heat as a tint. */
import { RangeSet, type Extension, type Text } from '@codemirror/state';
import { Decoration, EditorView, gutter, GutterMarker } from '@codemirror/view';
import type { HeatedLine } from './measures.ts';

const theme = EditorView.theme({
  '.cm-heat': {
    padding: '0 6px',
    background: 'linear-gradient(to left, var(--heat-bar) calc(var(--heat) * 100%), transparent 0)',
    color: 'var(--text)',
    textAlign: 'right',
    whiteSpace: 'nowrap',
  },
  // An image, so that the active line's colour still shows under it.
  '.cm-heated': {
    backgroundImage: 'linear-gradient(color-mix(in srgb, var(--heat-line) calc(var(--heat) * 100%), transparent) 0 0)',
  },
});

class HeatMarker extends GutterMarker {
  constructor(private readonly line: HeatedLine) {
    super();
  }

  override toDOM(): Node {
    const { label, summary, heat } = this.line;
    const element = Object.assign(document.createElement('div'), {
      className: 'cm-heat',
      textContent: label,
      title: summary,
    });
    element.style.setProperty('--heat', String(heat));
    return element;
  }
}

export function heatMarks(doc: Text, lines: readonly HeatedLine[]): Extension {
  const placed = lines
    .filter(({ line }) => line >= 1 && line <= doc.lines)
    .map((heated) => ({ heated, from: doc.line(heated.line).from }));
  const markers = placed.map(({ heated, from }) => new HeatMarker(heated).range(from));
  const tints = placed.map(({ heated, from }) =>
    Decoration.line({ class: 'cm-heated', attributes: { style: `--heat: ${heated.heat}` } }).range(from),
  );
  const markerSet = RangeSet.of(markers, true);
  return [gutter({ markers: () => markerSet }), EditorView.decorations.of(Decoration.set(tints, true)), theme];
}
