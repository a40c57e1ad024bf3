import type { Frame } from '../../../../shared/model.ts';
import type { RunningTest } from '../../../recording/running-test.ts';

/** Deep enough to get out of TensorFlow.js, which encodes about 12 frames below its caller. */
const STACK_DEPTH = 24;

/** The calls that users ask "where?" about. */
const WORK = /^(dispatch|write|beginRenderPass|create(Buffer|Texture|ShaderModule|ComputePipeline))/;
const PLUMBING = /^(copy|clear|resolve|submit|mapAsync|unmap|onSubmittedWorkDone)/;

/** V8's structured stack frame. */
export interface RawFrame {
  getFileName(): string | null | undefined;
  getPosition(): number;
  getLineNumber(): number | null;
  getColumnNumber(): number | null;
  getFunctionName(): string | null;
}

/** What Node or a page knows of the code that calls. */
export interface Callers {
  /** The program's own frames. */
  describe(stack: readonly RawFrame[]): Frame[];
  findTest?(): RunningTest | undefined;
}

export function frameOf(raw: RawFrame): Frame | undefined {
  const file = raw.getFileName();
  if (!file) return undefined;
  return {
    file,
    line: raw.getLineNumber() ?? 0,
    column: raw.getColumnNumber() ?? 0,
    function: raw.getFunctionName() ?? '',
  };
}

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
  /** Tests that share their code, as in a table, have the same stacks. */
  private readonly testRoots = new WeakMap<RunningTest, StackNode>();
  private count = 0;

  constructor(
    private readonly callers: Callers,
    private readonly announce: (id: number, stack: readonly Frame[], test: RunningTest | undefined) => void,
  ) {}

  /** The id of the stack above `boundary`. */
  capture(boundary: Boundary): number {
    const stack = rawStack(boundary);
    const test = this.callers.findTest?.();
    let node = test ? this.rootOf(test) : this.root;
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
      this.announce(node.id, this.callers.describe(stack), test);
    }
    return node.id;
  }

  private rootOf(test: RunningTest): StackNode {
    let root = this.testRoots.get(test);
    if (!root) this.testRoots.set(test, (root = { id: 0, callers: new Map() }));
    return root;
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
