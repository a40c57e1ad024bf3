/** Call sites arrive as addresses in modules. They are stored by symbol at once, and get their lines at the end. */
import { spawnSync } from 'node:child_process';
import type { Frame } from '../../../../shared/model.ts';
import { setSiteStack } from '../../../trace/amend.ts';
import { addSite } from '../../../trace/objects.ts';
import type { Trace } from '../../../trace/trace.ts';

/** What stands between the program and the layer, or before its `main`. */
const NOT_THE_PROGRAM = /\/(libvulkan\.so|libVkLayer_|libc\.so|libpthread\.so|ld-linux)[^/]*$/;
const DEEPEST = 24;
const LOOK_UP_MS = 60_000;

interface NativeFrame {
  readonly module: string;
  readonly address: string;
  readonly symbol: string;
}

function unresolved({ module, address, symbol }: NativeFrame): Frame {
  return { file: module, line: 0, column: 0, function: symbol || address };
}

/** By address: the function and then those that it was inlined into, as far as the module says. */
function lookUp(module: string, addresses: ReadonlySet<string>): Map<bigint, Partial<Frame>[]> {
  const flags = ['--addresses', '--functions', '--demangle', '--inlines', `--exe=${module}`];
  const { stdout } = spawnSync('addr2line', flags, {
    input: [...addresses, ''].join('\n'),
    encoding: 'utf8',
    timeout: LOOK_UP_MS,
    maxBuffer: Infinity,
  });
  const found = new Map<bigint, Partial<Frame>[]>();
  for (const answer of (stdout ?? '').split(/^(?=0x[\da-f]+$)/m).filter(Boolean)) {
    const frames = Array.from(answer.matchAll(/^(?!0x)(.*)\n(.*):([\d?]+).*$/gm), ([, name, file, line]) =>
      Number(line) > 0 ? { file, line: Number(line), function: name } : name === '??' ? {} : { function: name },
    );
    found.set(BigInt(answer.split('\n', 1)[0] as string), frames);
  }
  return found;
}

export class Sites {
  private readonly stored = new Map<string, { readonly id: number; readonly frames: readonly NativeFrame[] }>();

  constructor(private readonly trace: Trace) {}

  /** Takes the bytes of a `site` note. */
  add(bytes: Uint8Array): number | null {
    const text = Buffer.from(bytes).toString();
    const known = this.stored.get(text);
    if (known) return known.id;
    const frames = Array.from(text.matchAll(/([^\0]*)\0([^\0]*)\0([^\0]*)\0/g))
      .map(([, module = '', address = '', symbol = '']) => ({ module, address, symbol }))
      .filter(({ module }) => !NOT_THE_PROGRAM.test(module));
    if (frames.length === 0) return null;
    const id = addSite(this.trace, frames.map(unresolved));
    this.stored.set(text, { id, frames });
    return id;
  }

  /** One look-up for each module, since reading its debug information is what takes the time. */
  resolve(): void {
    const wanted = new Map<string, Set<string>>();
    for (const { frames } of this.stored.values())
      for (const { module, address } of frames)
        wanted.set(module, (wanted.get(module) ?? new Set<string>()).add(address));
    const found = new Map(Array.from(wanted, ([module, addresses]) => [module, lookUp(module, addresses)]));
    for (const { id, frames } of this.stored.values()) {
      const stack = frames.flatMap((frame) =>
        (found.get(frame.module)?.get(BigInt(frame.address)) ?? [{}]).map((part) => ({
          ...unresolved(frame),
          ...part,
        })),
      );
      setSiteStack(this.trace, id, stack.filter((frame) => frame.function !== '_start').slice(0, DEEPEST));
    }
  }
}
