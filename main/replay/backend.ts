/** What the scheduler asks of whatever runs a replay. */
import type { Compiled } from '../../shared/bounds.ts';
import type { DeviceInfo } from '../../shared/model.ts';
import type { BufferRange, Command, Wait } from '../trace/operations.ts';
import type { TextureContents } from '../trace/textures.ts';
import type { TexelOutput } from '../trace/texel-outputs.ts';
import type { Survey } from './survey.ts';

export interface Output extends Omit<BufferRange, 'size'> {
  readonly bytes: Uint8Array;
}

/** One command to run, and the place for what comes of it. */
export interface Work {
  readonly command: Command;
  /** False for one that the API refused, and for drawing that nothing depends on. A backend gets only those that run. */
  readonly runs: boolean;
  /** The bytes of an upload, or the recorded results of queries. */
  readonly data: Uint8Array | null;
  /** The ranges to put in `outputs`, as the command leaves them. */
  readonly written: readonly BufferRange[];
  /** The same for storage textures, where a backend can copy them. */
  readonly texels: readonly TexelOutput[];
  readonly isTimed: boolean;
  /** When the host issued it, on the run's clock. */
  startNs: number;
  readonly outputs: Output[];
  time: { readonly startNs: number; readonly durationNs: number } | null;
  /** Why the backend would not run it. */
  refusal: string | null;
}

/** Commands take effect in the order of the calls. Results are complete only after `drain`. */
export interface Backend {
  /**
   * Compiles every kernel of a plan, and gives the nanoseconds that compiling took. Throws one error that names all that
   * is missing, and runs nothing.
   */
  accept(survey: Survey): Promise<number>;
  /** What the driver says of a kernel that was accepted. */
  describeCompiled?(kernel: number): Compiled | null;
  /** By the ids of the recording's devices. */
  devices(): Omit<DeviceInfo, 'label'>[];
  /** Comes before the first `prepare` of each pass over a plan. */
  beginPass?(): void;
  /** Creates what the coming commands need, off the clock. */
  prepare(works: readonly Work[]): void;
  /** Those of the last `prepare`. A driver would leave that to the first command that uses them. */
  zeroNewBuffers?(): Promise<void>;
  /** Has the GPU at full speed for launches whose time counts. */
  raiseClocks?(): Promise<void>;
  /** In nanoseconds, for a backend whose roofs another measures: each API's timers add their own time. */
  timeEmptyLaunches?(count: number): Promise<number[]>;
  /** To a buffer or a texture. */
  upload(work: Work): void;
  /** All on one device. */
  submit(works: readonly Work[]): void;
  /** It may wait for more than it is asked to. */
  wait(device: number, wait: Wait): Promise<void>;
  readBack(work: Work): void;
  /** The next command to use it finds it zeroed. With `willReturn` its memory may be kept, for `zeroNewBuffers` to zero. */
  release(resource: number, willReturn?: boolean): void;
  drain(): Promise<void>;
  /** Each mip level, as the commands so far have left it. */
  readTexture?(texture: number): Promise<TextureContents[]>;
}
