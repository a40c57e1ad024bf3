/** Which statements can keep the ones after them from running. */
import type { Statement } from './ir.ts';

type Exit = 'return' | 'break' | 'continue';

export function alwaysExits(body: readonly Statement[]): boolean {
  const last = body.at(-1);
  if (last?.kind === 'block') return alwaysExits(last.body);
  return last?.kind === 'return' || last?.kind === 'break' || last?.kind === 'continue';
}

export function mayExit(body: readonly Statement[], by: readonly Exit[] = ['return', 'break', 'continue']): boolean {
  return body.some((statement) => {
    switch (statement.kind) {
      case 'block':
        return mayExit(statement.body, by);
      case 'if':
        return mayExit(statement.accept, by) || mayExit(statement.reject, by);
      case 'switch': {
        const outward = by.filter((exit) => exit !== 'break');
        return statement.cases.some((branch) => mayExit(branch.body, outward));
      }
      case 'loop':
        return by.includes('return') && mayExit(statement.body, ['return']);
      default:
        return by.some((exit) => exit === statement.kind);
    }
  });
}
