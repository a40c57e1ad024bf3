import type { Frame } from '../../shared/model.ts';

/** Deep enough to get out of TensorFlow.js, which encodes about 12 frames below its caller. */
const STACK_DEPTH = 24;
const LIGHT_ALWAYS = 256;
const LIGHT_EVERY = 128;

/** V8's structured stack frame. */
interface RawFrame {
  getFileName(): string | null | undefined;
  getPosition(): number;
  getLineNumber(): number | null;
  getColumnNumber(): number | null;
  getFunctionName(): string | null;
}

/** Maps a frame to the source that the user wrote; null hides it. */
export type ResolveFrame = (frame: Frame) => Frame | null;

/** One node for each distinct stack prefix, so a repeated site is found without building a string. */
interface StackNode {
  id: number;
  readonly callers: Map<number, Map<unknown, StackNode>>;
}

type Boundary = (...args: never[]) => unknown;

const keepFrames = (_: Error, frames: unknown[]): unknown => frames;

function rawStack(boundary: Boundary): readonly RawFrame[] {
  const { prepareStackTrace, stackTraceLimit } = Error;
  // Reflect.set does not throw where the program has frozen Error.
  Reflect.set(Error, 'prepareStackTrace', keepFrames);
  Reflect.set(Error, 'stackTraceLimit', STACK_DEPTH);
  const holder: { stack?: unknown } = {};
  Error.captureStackTrace(holder, boundary);
  const { stack } = holder;
  Reflect.set(Error, 'prepareStackTrace', prepareStackTrace);
  Reflect.set(Error, 'stackTraceLimit', stackTraceLimit);
  return Array.isArray(stack) ? (stack as RawFrame[]) : [];
}

export class CallSites {
  private readonly root: StackNode = { id: 0, callers: new Map() };
  private count = 0;

  constructor(
    private readonly resolve: ResolveFrame,
    private readonly announce: (id: number, stack: readonly Frame[]) => void,
  ) {}

  /** The id of the stack above `boundary`. */
  capture(boundary: Boundary): number {
    const stack = rawStack(boundary);
    let node = this.root;
    for (const frame of stack) {
      const position = frame.getPosition();
      let byFile = node.callers.get(position);
      if (!byFile) node.callers.set(position, (byFile = new Map()));
      const file = frame.getFileName();
      let next = byFile.get(file);
      if (!next) byFile.set(file, (next = { id: 0, callers: new Map() }));
      node = next;
    }
    if (node.id === 0) {
      node.id = ++this.count;
      this.announce(
        node.id,
        stack.flatMap((frame) => this.describe(frame) ?? []),
      );
    }
    return node.id;
  }

  private describe(frame: RawFrame): Frame | null {
    const file = frame.getFileName();
    if (!file) return null;
    return this.resolve({
      file,
      line: frame.getLineNumber() ?? 0,
      column: frame.getColumnNumber() ?? 0,
      function: frame.getFunctionName() ?? '',
    });
  }
}

/** Whether a light recording takes the site of a method's nth call: a stack costs more than a tiny launch. */
export function isSampled(nth: number): boolean {
  return nth <= LIGHT_ALWAYS || nth % LIGHT_EVERY === 0;
}
