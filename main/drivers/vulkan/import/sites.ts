/** Call sites arrive as addresses in modules. They are stored by symbol at once, and get their lines at the end. */
import type { Frame } from '../../../../shared/model.ts';
import { pytestTest, withTest, type RunningTest } from '../../../recording/running-test.ts';
import { setSiteStack } from '../../../trace/amend.ts';
import { addSite } from '../../../trace/objects.ts';
import type { Trace } from '../../../trace/trace.ts';
import { lookUp } from './debug-lines.ts';

/** What stands between the program and the layer, or before its `main`. */
const NOT_THE_PROGRAM = /\/(libvulkan\.so|libVkLayer_|libc\.so|libpthread\.so|ld-linux)[^/]*$/;
const DEEPEST = 24;

interface NativeFrame {
  readonly module: string;
  readonly address: string;
  readonly symbol: string;
}

interface NativeSite {
  readonly id: number;
  readonly frames: readonly NativeFrame[];
  readonly test: RunningTest | undefined;
}

function unresolved({ module, address, symbol }: NativeFrame): Frame {
  return { file: module, line: 0, column: 0, function: symbol || address };
}

export class Sites {
  private readonly stored = new Map<string, NativeSite>();

  constructor(private readonly trace: Trace) {}

  /** Takes the bytes of a `site` note: the running test, and then each frame's three strings. */
  add(bytes: Uint8Array): number | null {
    const text = Buffer.from(bytes).toString();
    const known = this.stored.get(text);
    if (known) return known.id;
    const testEnd = text.indexOf('\0');
    const test = pytestTest(text.slice(0, testEnd));
    const frames = Array.from(text.slice(testEnd + 1).matchAll(/([^\0]*)\0([^\0]*)\0([^\0]*)\0/g))
      .map(([, module = '', address = '', symbol = '']) => ({ module, address, symbol }))
      .filter(({ module }) => !NOT_THE_PROGRAM.test(module));
    if (frames.length === 0) return null;
    const id = addSite(this.trace, withTest(frames.map(unresolved), test));
    this.stored.set(text, { id, frames, test });
    return id;
  }

  /** One look-up for each module, since reading its debug information is what takes the time. */
  resolve(): void {
    const wanted = new Map<string, Set<string>>();
    for (const { frames } of this.stored.values())
      for (const { module, address } of frames)
        wanted.set(module, (wanted.get(module) ?? new Set<string>()).add(address));
    const found = new Map(Array.from(wanted, ([module, addresses]) => [module, lookUp(module, addresses)]));
    for (const { id, frames, test } of this.stored.values()) {
      const stack = frames.flatMap((frame) =>
        (found.get(frame.module)?.get(BigInt(frame.address)) ?? [{}]).map((part) => ({
          ...unresolved(frame),
          ...part,
        })),
      );
      const own = stack.filter((frame) => frame.function !== '_start').slice(0, DEEPEST);
      setSiteStack(this.trace, id, withTest(own, test));
    }
  }
}
