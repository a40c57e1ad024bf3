import type { Rewriter } from '../../rewriter.ts';
import { withReading } from '../readings.ts';
import { makeAtomic } from './atomics.ts';
import { addBarriers } from './barriers.ts';
import { addGuard } from './guard.ts';
import { addLocals } from './locals.ts';
import { Patcher } from './patcher.ts';
import { addRowGuard } from './row-guard.ts';
import { splitStatement } from './split.ts';
import { instructionAt } from './steps.ts';
import { withWatch } from './watch.ts';

function patched(code: Uint8Array, change: (patcher: Patcher) => void): Uint8Array {
  return withReading(code, (reading) => {
    const patcher = new Patcher(code, reading);
    change(patcher);
    return patcher.finish();
  });
}

export const rewriter: Rewriter<Uint8Array> = {
  admitsBarrier: (code, gap) => withReading(code, (reading) => instructionAt(reading, gap) !== undefined),
  withBarriers: (code, _kernel, barriers) => patched(code, (patcher) => addBarriers(patcher, barriers)),
  withAtomics: (code, _kernel, stores) => patched(code, (patcher) => makeAtomic(patcher, stores)),
  withSplit: (code, _kernel, ...spans) => patched(code, (patcher) => splitStatement(patcher, ...spans)),
  withGuard: (code, _kernel, guard) => patched(code, (patcher) => addGuard(patcher, guard)),
  withRowGuard: (code, _kernel, ...place) => patched(code, (patcher) => addRowGuard(patcher, ...place)),
  withWatch: (code, _kernel, entry, watch) => withReading(code, (reading) => withWatch(reading, entry, watch)),
  withLocals: (code, _kernel, accesses, areApart) => patched(code, (patcher) => addLocals(patcher, accesses, areApart)),
};
