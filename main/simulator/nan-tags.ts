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
  /** A NaN or an infinity. */
  readonly result: number;
}

export class NanTags {
  workgroup = 0;
  /** NaNs stored as f16 or f64, where no tag is looked for, with the site of the store. */
  readonly storedUntagged = new Map<NanOrigin, number>();
  private readonly origins: NanOrigin[] = [];
  private readonly latest = new Map<number, number>();

  /** Gives the value to carry on with: an operand's NaN if one has it, and otherwise a new one. */
  made(operation: number, thread: number, result: number, a: number, b?: number, c?: number): number {
    if (a !== a) return a;
    if (b !== b) return b as number;
    if (c !== c) return c as number;
    const operands = [a, b, c].filter((operand) => operand !== undefined);
    return result === result && !operands.every(Number.isFinite)
      ? result
      : this.tag(operation, thread, result, operands);
  }

  /** A NaN that came in and is multiplied by zero was meant to end there, so that counts as making one. */
  product(operation: number, thread: number, result: number, a: number, b: number): number {
    float[0] = a === 0 ? b : a;
    const isMasked = (a === 0 || b === 0) && Number.isNaN(float[0]) && !this.originOf(bits[0] as number);
    return isMasked ? this.tag(operation, thread, result, [a, b]) : this.made(operation, thread, result, a, b);
  }

  private tag(operation: number, thread: number, result: number, operands: readonly number[]): number {
    // Each of the first few keeps its own thread and operands, and later ones share the last.
    const earlier = this.origins.length < MOST_ORIGINS / 2 ? undefined : this.latest.get(operation);
    if (earlier === undefined && this.origins.length < MOST_ORIGINS) {
      this.latest.set(
        operation,
        this.origins.push({ operation, thread, workgroup: this.workgroup, operands, result }) - 1,
      );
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
