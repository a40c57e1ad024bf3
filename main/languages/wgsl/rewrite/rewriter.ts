import { WGSL_TERMS } from '../../../ir/terms.ts';
import type { Rewriter } from '../../rewriter.ts';
import { edited, insertAfter, insertBefore } from '../../text-edits.ts';
import { withAtomics } from './atomics.ts';
import { withClaim } from './claim.ts';
import { withGuard } from './guard.ts';
import { withLocals } from './locals.ts';
import { withRowGuard } from './row-guard.ts';
import { withSplit } from './split.ts';
import { isFreeStatement } from './statements.ts';
import { withWatch } from './watch.ts';

export const rewriter: Rewriter<string> = {
  admitsBarrier: (code, { statement }) => isFreeStatement(code, statement),
  withBarriers(code, _kernel, barriers) {
    const edits = barriers.map(({ side, statement, space }) =>
      (side === 'before' ? insertBefore : insertAfter)(code, statement, [`${WGSL_TERMS.barrierFor[space]}();`]),
    );
    return edited(code, edits);
  },
  withAtomics: (_code, kernel, stores) => withAtomics(kernel, stores),
  withClaim: (_code, kernel, load, update) => withClaim(kernel, load, update),
  withSplit: (_code, kernel, statement, first, second) => withSplit(kernel, statement, first, second),
  withGuard: (_code, kernel, guard) => withGuard(kernel, guard),
  withRowGuard: (_code, kernel, ...place) => withRowGuard(kernel, ...place),
  withLocals: (_code, kernel, accesses) => withLocals(kernel, accesses),
  withWatch: (_code, kernel, entry, watch) => withWatch(kernel, entry, watch),
};
