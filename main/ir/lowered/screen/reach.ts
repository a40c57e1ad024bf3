/** Gathers the range of its buffer that each site touches. */
import type { AccessSite, Atom, Register } from '../program.ts';
import { word, type WordBuilder } from './words.ts';

export class Reach {
  /** The start is inverted, so that both grow from zero. */
  private readonly ends = new Map<AccessSite, readonly [start: Register, end: Register]>();

  constructor(private readonly b: WordBuilder) {}

  /** `offset` is in bytes. */
  touch(site: AccessSite, offset: Atom): void {
    const { b } = this;
    const [start, end] = [b.variable(word(0)), b.variable(word(0))];
    this.ends.set(site, [start, end]);
    b.set(start, 'max', [start, b.op('~', offset)]);
    b.set(end, 'max', [end, b.op('+', offset, site.bytes)]);
  }

  /** As a thread ends. */
  publish(): void {
    const { b } = this;
    const area = b.arena('marks', 'reach');
    for (const [{ id }, ends] of this.ends) {
      ends.forEach((own, i) => {
        const at = word(2 * id + i);
        b.branch(b.op('>', own, b.load(area, at, true)), () => b.update(area, at, 'max', own));
      });
    }
  }
}
