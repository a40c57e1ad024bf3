/** What a language defines, where languages differ. Nothing below a front end asks which language it has. */
import type { Terms } from './terms.ts';
import type { AddressSpace } from './types.ts';

export interface Rules {
  /** The language that they come from, for messages. */
  readonly name: string;
  /** Where a variable without an initializer starts as zero. Elsewhere it holds what was left there. */
  readonly zeroed: readonly AddressSpace[];
  /**
   * `contained`: an access is dropped, gives zero or goes to another element of its variable, and a texel's write is
   * dropped. `undefined`: but for texels, it may touch any memory.
   */
  readonly outOfBounds: 'contained' | 'undefined';
  /** An access to a component may touch all of its vector, so that threads race on different components. */
  readonly componentTouchesVector: boolean;
  /** A compare-exchange may fail though the values match. */
  readonly exchangeMayFail?: true;
  /** A barrier is refused unless the code alone shows that all threads reach it. */
  readonly checksUniformity?: true;
  /** Those of the text that users read. */
  readonly terms: Terms;
}
