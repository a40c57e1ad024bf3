import { expect, test } from 'vitest';
import { OverwrittenUploads, overwritesIn } from '../trace/overwritten-uploads.ts';
import { UploadSwapper } from './upload-swapper.ts';

const BYTES = 12;

test('each launch of a submit gets the uploads that it missed, and the last ones elsewhere', () => {
  let seed = 1;
  const random = (below) => (seed = (seed * 48_271) % 0x7fffffff) % below;
  const someRange = () => {
    const offset = random(BYTES);
    return { offset, size: 1 + random(Math.min(4, BYTES - offset)) };
  };
  let swaps = 0;
  for (let round = 0; round < 2000; round++) {
    const [uploads, swapper, held] = [new OverwrittenUploads(), new UploadSwapper(), Array(BYTES).fill(-1)];
    const apply = ({ call, operation: { offset, size } }) => held.fill(call, offset, offset + size);
    for (let call = 0; call < 40; call += 2) {
      const range = call === 0 ? { offset: 0, size: BYTES } : someRange();
      const upload = { call, submit: null, status: 'ran', operation: { kind: 'upload', buffer: 1, ...range } };
      uploads.add(upload, []);
      apply(upload);
    }
    const last = [...held];
    for (let launch = 0; launch < 8; launch++) {
      const range = random(4) > 0 ? { offset: 0, size: BYTES } : someRange();
      const uses = [{ resource: 1, range, access: random(4) > 0 ? 'read' : 'read-write' }];
      const command = { call: 1 + 2 * random(20), submit: 1, status: 'ran', operation: { kind: 'launch' } };
      const missed = uploads.add(command, uses);
      swaps += Array.from(swapper.before(uses, missed), apply).length;
      const wanted = [...last];
      for (const { meant, range: part } of missed.flatMap((each) => [...overwritesIn(each)]))
        wanted.fill(meant.call, part.offset, part.offset + part.size);
      const [got, expected] = [held, wanted].map((bytes) =>
        bytes.slice(range.offset, range.offset + range.size).join(),
      );
      if (got !== expected) expect(got, `round ${round}, launch ${launch}`).toBe(expected);
    }
    for (const swap of swapper.restore()) apply(swap);
    expect(held).toEqual(last);
  }
  expect(swaps).toBeGreaterThan(2000);
});
