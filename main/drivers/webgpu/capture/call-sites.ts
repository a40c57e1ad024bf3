import type { Frame } from '../../../../shared/model.ts';

/** Deep enough to get out of TensorFlow.js, which encodes about 12 frames below its caller. */
const STACK_DEPTH = 24;

/** The calls that users ask "where?" about. */
const WORK = /^(dispatch|write|beginRenderPass|create(Buffer|Texture|ShaderModule|ComputePipeline))/;
const PLUMBING = /^(copy|clear|resolve|submit|mapAsync|unmap|onSubmittedWorkDone)/;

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

/**
 * Says, call by call, whether to take a method's site: a stack costs 5 µs, more than a tiny launch. A light recording
 * samples them all; any other samples only the plumbing, and only once there is a lot of it.
 */
export function siteSampler(method: string, light: boolean): (() => boolean) | undefined {
  if (!WORK.test(method) && !PLUMBING.test(method)) return undefined;
  const [first, every] = light ? [128, 256] : [WORK.test(method) ? Infinity : 1024, 16];
  let nth = 0;
  return () => ++nth <= first || nth % every === 0;
}
