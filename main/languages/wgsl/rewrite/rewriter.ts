import { WGSL_TERMS } from '../../../ir/terms.ts';
import type { Rewriter, Rewritten } from '../../rewriter.ts';
import { edited, insertAfter, insertBefore } from '../../text-edits.ts';
import { withAtomics } from './atomics.ts';
import { withGuard } from './guard.ts';
import { withLocals } from './locals.ts';
import { withSplit } from './split.ts';
import { isFreeStatement } from './statements.ts';
import { withWatch } from './watch.ts';

const asText = (code: string): Rewritten<string> => ({ code, unshown: [] });

export const rewriter: Rewriter<string> = {
  trustsSharedLoads: false,
  admitsBarrier: (code, { statement }) => isFreeStatement(code, statement),
  withBarriers(code, _kernel, barriers) {
    const edits = barriers.map(({ side, statement, space }) =>
      (side === 'before' ? insertBefore : insertAfter)(code, statement, [`${WGSL_TERMS.barrierFor[space]}();`]),
    );
    return asText(edited(code, edits));
  },
  withAtomics: (_code, kernel, stores) => asText(withAtomics(kernel, stores)),
  withSplit: (_code, kernel, statement, first, second) => asText(withSplit(kernel, statement, first, second)),
  withGuard: (_code, kernel, guard) => asText(withGuard(kernel, guard)),
  withLocals: (_code, kernel, accesses) => asText(withLocals(kernel, accesses)),
  withWatch: (_code, kernel, entry, watch) => withWatch(kernel, entry, watch),
};
