/** Findings beside the lines that they name. */
import { RangeSet, type Extension, type Text } from '@codemirror/state';
import { EditorView, gutter, GutterMarker } from '@codemirror/view';
import { inKernel, type Finding, type SourceLine } from '../../shared/findings.ts';

const theme = EditorView.theme({
  '.cm-findings .cm-gutterElement': { width: '20px', padding: '2px 0 0 6px' },
  '.cm-finding': {
    display: 'block',
    width: '14px',
    height: '14px',
    padding: '0',
    border: '0',
    color: 'var(--surface)',
    font: '700 10px/14px var(--sans)',
  },
  '.cm-finding.error': { borderRadius: '2px', backgroundColor: 'var(--error)' },
  '.cm-finding.warning': {
    clipPath: 'polygon(50% 0, 100% 100%, 0 100%)',
    backgroundColor: 'var(--warning)',
    lineHeight: '17px',
  },
  '.cm-finding.note': { borderRadius: '50%', backgroundColor: 'var(--muted)' },
});

const SIGNS = { error: '×', warning: '!', note: 'i' } as const;

class FindingMarker extends GutterMarker {
  constructor(
    private readonly findings: readonly [Finding, ...Finding[]],
    private readonly onclick: () => void,
  ) {
    super();
  }

  override toDOM(): Node {
    const [{ severity }] = this.findings;
    return Object.assign(document.createElement('button'), {
      className: `cm-finding ${severity}`,
      textContent: SIGNS[severity],
      title: this.findings.map((finding) => `${finding.severity}, ${finding.kind}: ${finding.message}`).join('\n\n'),
      // CodeMirror hides its gutters from assistive technology; the Findings view has the same.
      tabIndex: -1,
      onclick: this.onclick,
    });
  }
}

function linesOf({ locations }: Finding): SourceLine[] {
  return locations.flatMap((location) => inKernel(location) ?? []);
}

/** Two kernels may share a name, so a finding's line also has to read the same. */
function findingsAt(findings: readonly Finding[], line: number, text: string): Finding[] {
  return findings.filter((finding) => linesOf(finding).some((at) => at.line === line && at.text === text));
}

/** `findings` has the worst first. */
export function findingGutter(
  doc: Text,
  findings: readonly Finding[],
  onchoose: (line: number, findings: readonly Finding[]) => void,
): Extension {
  const lines = new Set(findings.flatMap(linesOf).map(({ line }) => line));
  const markers = [...lines].flatMap((number) => {
    if (number < 1 || number > doc.lines) return [];
    const { from, text } = doc.line(number);
    const [worst, ...others] = findingsAt(findings, number, text);
    return worst ? [new FindingMarker([worst, ...others], () => onchoose(number, [worst, ...others])).range(from)] : [];
  });
  if (markers.length === 0) return [];
  const set = RangeSet.of(markers, true);
  return [gutter({ class: 'cm-findings', markers: () => set }), theme];
}
