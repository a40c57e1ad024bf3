/** Findings, and what the user says to steer them: layouts and suppressions. */
import { getLayouts, setLayouts } from '../../trace/layouts.ts';
import { parseLayouts, requireMatch } from './layouts.ts';
import { appendSuppression, findSuppressionsFiles } from './suppressions.ts';
import { checkTrace } from './check.ts';
import type { HandlerKit, Handlers } from '../handlers.ts';

const LAYOUT_FILE = 'The layout file';

type CheckMethod = 'check' | 'getLayouts' | 'setLayout' | 'importLayouts' | 'suppressFinding';

export function checkHandlers(kit: HandlerKit): Handlers<CheckMethod> {
  return {
    check: kit.job('check', checkTrace),
    getLayouts: kit.query(({ trace }) => getLayouts(trace)),
    setLayout: kit.change(({ trace }, { buffer, layout }) => setLayouts(trace, { [buffer]: layout })),
    importLayouts: kit.change(({ trace }, { text }) =>
      setLayouts(trace, requireMatch(trace, parseLayouts(text, LAYOUT_FILE), LAYOUT_FILE)),
    ),
    suppressFinding: kit.query(({ trace }, { kind, kernel, buffer, variable, message, reason }) => {
      const [file] = findSuppressionsFiles(trace);
      appendSuppression(file, { kind, kernel, buffer, variable, message, reason });
      return file;
    }),
  };
}
