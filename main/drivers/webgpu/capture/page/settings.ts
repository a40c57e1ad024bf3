import type { CaptureOptions } from '../protocol.ts';

/** What the script in a page is started with. */
export interface PageSettings extends CaptureOptions {
  /** The global function that carries a frame to the engine. The script takes it away before the page's own run. */
  readonly binding: string;
  /** Where the script leaves a function that sends all that it still has. */
  readonly finisher: string;
}

/** The script's name in call stacks. */
export const SCRIPT_NAME = 'kernelscope-capture.js';

/** The first character of a message to the engine. Base64 follows, or for `release` a count of held messages. */
export const MESSAGE = { ahead: 'a', held: 'h', release: 'r' } as const;
