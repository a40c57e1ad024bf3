import type { Rewriter } from '../../rewriter.ts';
import { withReading } from '../readings.ts';
import { withAtomics } from './atomics.ts';
import { instructionAt, withBarriers } from './barriers.ts';

export const rewriter: Rewriter<Uint8Array> = {
  trustsSharedLoads: true,
  admitsBarrier: (code, gap) => withReading(code, (reading) => instructionAt(reading, gap) !== undefined),
  withBarriers: (code, kernel, barriers) =>
    withReading(code, (reading) => withBarriers(code, reading, kernel, barriers)),
  withAtomics: (code, _kernel, stores) => withReading(code, (reading) => withAtomics(code, reading, stores)),
};
