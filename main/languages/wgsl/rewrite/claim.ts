/** Makes `let slot = atomicAdd(&count, 1u)` of a load of the counter and a later update. */
import type { Expression, Kernel, NamedValue, Statement, Variable } from '../../../ir/ir.ts';
import { holdsSpan, type Span } from '../../../ir/source.ts';
import { isJump, nodesOf, type Node } from '../../../ir/walk.ts';
import { edited, insertBefore, unusedName } from '../../text-edits.ts';
import { isInvariant, listHolding, pathToAccess, spellingOf, textOf, variableOf } from './reading.ts';
import { isFreeStatement } from './statements.ts';

type Atomic = Extract<Expression, { kind: 'atomic' }>;

/** Also by way of local names. */
function isUsedAsIndex(list: readonly Statement[], loads: readonly Node[]): boolean {
  const holders = new Set<NamedValue | Variable>();
  const depends = (whole: Node | null): boolean =>
    nodesOf(whole ? [whole] : []).some(
      (node) =>
        loads.includes(node) ||
        (node.kind === 'value' && holders.has(node.value)) ||
        (node.kind === 'variable' && holders.has(node.variable)),
    );
  return nodesOf(list).some((node) => {
    if (node.kind === 'let' && depends(node.initializer)) holders.add(node.value);
    if (node.kind === 'var' && depends(node.variable.initializer)) holders.add(node.variable);
    const local = node.kind === 'store' && depends(node.value) && variableOf(node.reference);
    if (local && local.space === 'function') holders.add(local);
    return node.kind === 'store' && depends(node.reference);
  });
}

export function withClaim(kernel: Kernel, load: Span, span: Span): string | undefined {
  const { code } = kernel.source;
  const path = pathToAccess(kernel, span);
  const [statement, update] = path.slice(-2);
  if (statement?.kind !== 'evaluate' || update?.kind !== 'atomic' || !isFreeStatement(code, statement.span))
    return undefined;
  const counter = variableOf(update.reference);
  const isOnCounter = (node: Node): node is Atomic =>
    node.kind === 'atomic' && spellingOf(kernel, node.reference) === spellingOf(kernel, update.reference);
  const list = listHolding(kernel, statement);
  const from = list.findIndex((each) => holdsSpan(each.span, load));
  const passed = from < 0 ? [] : list.slice(from, list.indexOf(statement));
  const [first] = passed;
  const loads = nodesOf(passed).filter(isOnCounter);
  // The update moves ahead of these statements, so it must be sure to follow them, and mean the same there.
  const isObstacle = (node: Node): boolean =>
    isJump(node) ||
    node.kind === 'barrier' ||
    node.kind === 'call' ||
    (node.kind === 'atomic' &&
      variableOf(node.reference) === counter &&
      !(isOnCounter(node) && node.operation === 'load'));
  const parts = [update.reference, ...update.args];
  const canMove =
    !nodesOf(passed).some(isObstacle) && passed.every((each) => parts.every((part) => isInvariant(kernel, part, each)));
  // A test for room in the list would be out of date by then.
  const { body = [] } = kernel.functions.find((each) => holdsSpan(each.span, span)) ?? {};
  const isTested = nodesOf(body).some(
    (node) => isOnCounter(node) && node.operation === 'load' && node.span.end <= (first?.span.start ?? 0),
  );
  if (!first || !canMove || isTested || !isUsedAsIndex(body, loads)) return undefined;

  const call = textOf(kernel, update.span);
  const removal = { start: code.slice(0, statement.span.start).trimEnd().length, end: statement.span.end, text: '' };
  const isAfterComment =
    /\/\/.*$/.test(code.slice(0, removal.start)) || !/^[ \t]*(\r?\n|[^/])/.test(code.slice(removal.end));
  const removed = isAfterComment ? { ...removal, start: statement.span.start } : removal;
  const [only, other] = loads;
  const isLet = first.kind === 'let' && first.value.name !== null && first.initializer === only;
  const isAssigned = first.kind === 'store' && first.reference.kind === 'variable' && first.value === only;
  if (only && !other && (isLet || isAssigned)) return edited(code, [{ ...only.span, text: call }, removed]);
  const name = unusedName(code, 'slot');
  const renamed = loads.map((each) => ({ ...each.span, text: name }));
  return edited(code, [insertBefore(code, first.span, [`let ${name} = ${call};`]), ...renamed, removed]);
}
