/** Puts the number of the operation that made a NaN into its payload, which then follows the value through memory and bit casts. */
import type { ThreadId } from './host.ts';

/** A quiet NaN that programs are unlikely to use, with the low twelve bits free. */
const TAG = 0x7fe5a000;
const TAG_MASK = 0x7ffff000;
const MOST_ORIGINS = 0x1000;

const bits = new Int32Array(1);
const float = new Float32Array(bits.buffer);

export interface NanOrigin extends ThreadId {
  /** Its index in the kernel's `floatSpans`. */
  readonly operation: number;
  readonly operands: readonly number[];
}

export class NanTags {
  workgroup = 0;
  /** NaNs stored as f16 or f64, where no tag is looked for, with the site of the store. */
  readonly storedUntagged = new Map<NanOrigin, number>();
  private readonly origins: NanOrigin[] = [];
  private readonly latest = new Map<number, number>();

  /** Gives the NaN to carry on with: an operand's if one has it, and otherwise a new one. */
  made(operation: number, thread: number, a: number, b?: number, c?: number): number {
    if (a !== a) return a;
    if (b !== b) return b as number;
    if (c !== c) return c as number;
    // Each of the first few keeps its own thread and operands, and later ones share the last.
    const earlier = this.origins.length < MOST_ORIGINS / 2 ? undefined : this.latest.get(operation);
    const operands = [a, b, c].filter((operand) => operand !== undefined);
    if (earlier === undefined && this.origins.length < MOST_ORIGINS) {
      this.latest.set(operation, this.origins.push({ operation, thread, workgroup: this.workgroup, operands }) - 1);
    }
    bits[0] = TAG | (this.latest.get(operation) ?? 0);
    return float[0] as number;
  }

  stored(value: number, site: number): void {
    float[0] = value;
    const origin = this.originOf(bits[0] as number);
    if (origin && !this.storedUntagged.has(origin)) this.storedUntagged.set(origin, site);
  }

  originOf(word: number): NanOrigin | undefined {
    return (word & TAG_MASK) === TAG ? this.origins[word & (MOST_ORIGINS - 1)] : undefined;
  }
}
