/** Makes room for a barrier between two accesses of one statement. */
import type { Expression, Kernel, NamedValue, Statement } from '../../../ir/ir.ts';
import { holdsSpan, isSameSpan, type Span } from '../../../ir/source.ts';
import { nodesOf, type Node } from '../../../ir/walk.ts';
import { edited, insertBefore, separatorAt, unusedName } from '../../text-edits.ts';
import { isInvariant, isRepeatable, pathTo, refuse, textOf, variableOf, writesIn, writtenNodes } from './reading.ts';
import { isAccess, spellingOf, usesNameFrom } from './reading.ts';
import { freeStatements } from './statements.ts';

type Branch = Extract<Statement, { kind: 'if' }>;

/** As it is written, from `if` to the brace. */
function headOf(kernel: Kernel, { span }: Branch): string {
  const node = freeStatements(kernel.source.code).find(({ start }) => start === span.start);
  if (node?.kind !== 'if') refuse(kernel, span, 'is a later arm of another branch');
  return textOf(kernel, { start: span.start, end: node.body.start + 1 });
}

/** So that the branch can be taken again after what it writes. */
function withKeptCondition(kernel: Kernel, branch: Branch): string {
  const { code } = kernel.source;
  const [head, name] = [headOf(kernel, branch), unusedName(code, 'taken')];
  const condition = head.slice('if'.length, -1).trim();
  const isBracketed = condition === `(${textOf(kernel, branch.condition.span)})`;
  const { start } = branch.span;
  return edited(code, [
    insertBefore(code, branch.span, [`let ${name} = ${isBracketed ? condition.slice(1, -1) : condition};`]),
    { start, end: start + head.length, text: head.replace(condition, isBracketed ? `(${name})` : name) },
  ]);
}

/** Ends a branch before the statement with the second access, and starts it again there. */
function cut(kernel: Kernel, branch: Branch, first: Span, second: Span): string | undefined {
  const { code } = kernel.source;
  const { accept, reject, condition } = branch;
  const later = accept.find(({ span }) => holdsSpan(span, second));
  if (holdsSpan(condition.span, first) && !holdsSpan(condition.span, second)) return withKeptCondition(kernel, branch);
  // The other side would come after the barrier, and see what this one wrote.
  if (!later || holdsSpan(later.span, first) || reject.length > 0) return undefined;
  const ended = { start: branch.span.start, end: later.span.start };
  if (usesNameFrom(accept.slice(accept.indexOf(later)), ended)) return undefined;
  if (!isInvariant(kernel, condition, branch)) return withKeptCondition(kernel, branch);
  const [head, outer] = [headOf(kernel, branch), separatorAt(code, branch.span)];
  const start = code.slice(0, later.span.start).trimEnd().length;
  const text = `${separatorAt(code, later.span) === ' ' ? ' ' : outer}}${outer}${head}`;
  return edited(code, [{ start, end: start, text }]);
}

/** Loads into a local before the statement, under the same conditions. */
function loadEarly(kernel: Kernel, path: readonly Node[], load: Extract<Expression, { kind: 'load' }>): string {
  const { code } = kernel.source;
  const top = path[0] as Statement;
  const cannot = (): never => refuse(kernel, load.span, 'cannot be read ahead of the statements around it');
  const otherSides = path.flatMap((node, i) =>
    node.kind === 'if' && node.reject.includes(path[i + 1] as Statement) ? node.accept : [],
  );
  const earlier = writesIn(top).filter(
    ({ span }) => span.end <= load.span.start && !otherSides.some((side) => holdsSpan(side.span, span)),
  );
  const changed = new Set(earlier.map(({ reference }) => variableOf(reference)));
  const needed = new Set<NamedValue>();
  const need = (expression: Expression): void => {
    for (const node of writtenNodes(kernel, expression)) {
      if (node.kind === 'value') needed.add(node.value);
      const isOwn = node.kind === 'variable' && (changed.has(node.variable) || holdsSpan(top.span, node.variable.span));
      if (isOwn || !isRepeatable(node)) cannot();
    }
  };

  const name = unusedName(code, `${variableOf(load.reference)?.name ?? ''} before`);
  const plain = `${name} = ${textOf(kernel, load.span)};`;
  let reading = plain;
  need(load);
  for (const [i, node] of [...path.entries()].reverse()) {
    const inner = path[i + 1] as Statement;
    if (node.kind === 'loop' || node.kind === 'switch' || node.kind === 'block') cannot();
    // `s[i] += x` has no text of its own for the load.
    if (node.kind === 'store' && isSameSpan(node.reference.span, load.span)) cannot();
    if (node.kind === 'logical' && (inner as Node) === node.right) {
      need(node.left);
      const left = textOf(kernel, node.left.span);
      reading = `if (${node.operator === '&&' ? left : `!(${left})`}) { ${reading} }`;
    }
    if (node.kind !== 'if' || (inner as Node) === node.condition) continue;
    const body = node.accept.includes(inner) ? node.accept : node.reject;
    for (const each of body.slice(0, body.indexOf(inner)).reverse()) {
      if (each.kind !== 'let' || !needed.has(each.value)) continue;
      need(each.initializer);
      reading = `${textOf(kernel, each.span)} ${reading}`;
    }
    need(node.condition);
    const test = textOf(kernel, node.condition.span);
    reading = `if (${body === node.accept ? test : `!(${test})`}) { ${reading} }`;
  }
  const lines = reading === plain ? [`let ${plain}`] : [`var ${name}: ${load.type.name};`, reading];
  return edited(code, [insertBefore(code, top.span, lines), { ...load.span, text: name }]);
}

/** Where each side of a branch writes its own element from another, as in a swap, both mean the old values. */
function isExchange(kernel: Kernel, top: Node, first: Span, toSecond: readonly Node[]): boolean {
  const load = toSecond.at(-1);
  const fork = toSecond
    .slice(toSecond.indexOf(top))
    .find(
      (node, i, path): node is Branch =>
        node.kind === 'if' &&
        node.reject.includes(path[i + 1] as Statement) &&
        node.accept.some(({ span }) => holdsSpan(span, first)),
    );
  if (!fork || load?.kind !== 'load') return false;
  const takesAnother = (side: readonly Statement[]): boolean => {
    const own = nodesOf(side)
      .filter(isAccess)
      .filter(({ reference }) => variableOf(reference) === variableOf(load.reference));
    const stored = own.flatMap(({ kind, reference }) => (kind === 'store' ? spellingOf(kernel, reference) : []));
    return stored.length > 0 && own.some(({ reference }) => !stored.includes(spellingOf(kernel, reference)));
  };
  return takesAnother(fork.accept) && takesAnother(fork.reject);
}

export function withSplit(kernel: Kernel, statement: Span, first: Span, second: Span): string {
  const top = pathTo(kernel, (node) => node.kind === 'if' && isSameSpan(node.span, statement)).at(-1);
  const parted = top?.kind === 'if' ? cut(kernel, top, first, second) : undefined;
  if (parted) return parted;
  const loadAt = (span: Span): Node[] => pathTo(kernel, (node) => node.kind === 'load' && isSameSpan(node.span, span));
  const path = loadAt(top && isExchange(kernel, top, first, loadAt(second)) ? second : first);
  const [load, from] = [path.at(-1), path.findIndex(({ span }) => isSameSpan(span, statement))];
  if (load?.kind !== 'load' || from < 0) refuse(kernel, second, 'cannot be parted from the access that it races with');
  return loadEarly(kernel, path.slice(from), load);
}
