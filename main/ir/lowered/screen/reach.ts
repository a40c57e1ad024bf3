/** Sets a bit for each word of a buffer that the launch touches, in a map for each kind of access. */
import type { AccessSite, Atom, Memory } from '../program.ts';
import { word, type WordBuilder } from './words.ts';

export class Reach {
  constructor(private readonly b: WordBuilder) {}

  /** `offset` is in bytes. */
  touch({ kind, memory, bytes }: AccessSite, offset: Atom): void {
    const { b } = this;
    const area = b.arena('marks', `${kind} ${(memory as Memory).id}`);
    // The last byte too, since narrow scalars may start anywhere in a word.
    for (let byte = 0; byte < bytes + 3; byte += 4) {
      const index = b.op('>>', b.sum(offset, word(Math.min(byte, bytes - 1))), 2);
      const [at, bit] = [b.op('>>', index, 5), b.op('<<', word(1), b.op('&', index, 31))];
      b.branch(b.op('==', b.op('&', b.load(area, at, true), bit), 0), () => b.update(area, at, '|', bit));
    }
  }
}
