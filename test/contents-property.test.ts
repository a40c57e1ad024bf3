// Random uploads, clears and copies: the trace's reads, backward and forward, must agree with plain arrays.
import { expect, test } from 'vitest';
import { FollowedContents } from '../main/analysis/execution/followed-contents.ts';
import { RunContents } from '../main/analysis/buffers/moments.ts';
import { usesOf } from '../main/trace/uses.ts';
import { addContents, addWrite } from '../main/trace/contents.ts';
import { readBefore } from '../main/trace/sources.ts';
import { Trace } from '../main/trace/trace.ts';
import { seeded, times } from './corpus/seeded.mjs';
import { scratchFile } from './support.ts';

const [RUN, BUFFERS, SIZE, COMMANDS] = [2, 3, 1024, 1200];
const MISSING = -1;

const valuesOf = ({ bytes, missing }, { offset }) =>
  missing.reduce(
    (values, gap) => values.fill(MISSING, gap.offset - offset, gap.offset - offset + gap.size),
    [...bytes],
  );

test.each([
  ['mostly small uploads', 10, 8],
  ['long chains of copies', 90, SIZE],
])('%s', (_name, percentCopies, longestCopy) => {
  const below = seeded(percentCopies);
  const trace = Trace.create(scratchFile('.ktrace'));
  const followed = new FollowedContents(new RunContents(trace, RUN));
  const model = times(BUFFERS + 1, () => new Array(SIZE).fill(0));
  const rangeOf = (size) => ({ offset: below(SIZE - size + 1), size });

  trace.write(() => {
    for (let position = 0; position < COMMANDS; position++) {
      const buffer = 1 + below(BUFFERS);
      const kind = below(100) < percentCopies ? 'copy' : below(10) === 0 ? 'clear' : 'upload';
      const range = rangeOf(kind === 'copy' ? longestCopy - below(8) : 1 + below(8));
      const [source, sourceOffset] =
        kind === 'copy' ? [1 + (buffer % BUFFERS), rangeOf(range.size).offset] : [null, null];
      const isTaken = below(20) > 0;
      const values =
        kind === 'copy'
          ? model[source].slice(sourceOffset, sourceOffset + range.size)
          : times(range.size, () => (kind === 'clear' ? 0 : isTaken ? below(256) : MISSING));
      model[buffer].splice(range.offset, range.size, ...values);
      const operation = { kind, buffer, ...range, source, sourceOffset };
      addWrite(trace, RUN, { ...operation, position, kind: { copy: 'copy', clear: 'zero', upload: 'stored' }[kind] });
      if (kind === 'upload' && isTaken)
        addContents(trace, RUN, position, buffer, range.offset, Uint8Array.from(values));
      // What came before it started is found in the trace.
      if (position >= 100)
        followed.pass(
          { operation, position },
          usesOf(operation, () => []),
        );

      if (position % 10 !== 9) continue;
      const [asked, part] = [1 + below(BUFFERS), rangeOf(1 + below(SIZE))];
      const expected = model[asked].slice(part.offset, part.offset + part.size);
      expect(valuesOf(readBefore(trace, RUN, asked, part, position + 1), part)).toEqual(expected);
      expect(valuesOf(followed.read(asked, part, position + 1), part)).toEqual(expected);
    }
  });
  trace.close();
});
