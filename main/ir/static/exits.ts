/** Which statements can keep the ones after them from running. */
import type { Statement } from '../ir.ts';

type Exit = Extract<Statement, { kind: 'return' | 'break' | 'continue' }>;

export function alwaysExits(body: readonly Statement[]): boolean {
  const last = body.at(-1);
  if (last?.kind === 'block') return alwaysExits(last.body) && !mayExit(last.body, (exit) => isTo(last, exit));
  return last?.kind === 'return' || last?.kind === 'break' || last?.kind === 'continue';
}

function isTo(statement: Statement, exit: Exit): boolean {
  return 'label' in statement && 'label' in exit && exit.label === statement.label;
}

/** By a jump out of `body` that `counts`. */
export function mayExit(body: readonly Statement[], counts: (exit: Exit) => boolean = () => true): boolean {
  return body.some((statement) => {
    const outward = (exit: Exit): boolean => !isTo(statement, exit) && counts(exit);
    switch (statement.kind) {
      case 'block':
        return mayExit(statement.body, outward);
      case 'loop':
        return mayExit(statement.body, outward) || mayExit(statement.continuing, outward);
      case 'if':
        return mayExit(statement.accept, counts) || mayExit(statement.reject, counts);
      case 'switch':
        return statement.cases.some((branch) => mayExit(branch.body, outward));
      case 'return':
      case 'break':
      case 'continue':
        return counts(statement);
      default:
        return false;
    }
  });
}
