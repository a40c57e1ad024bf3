/** Makes room for a barrier between two accesses of one statement. */
import type { Expression, Kernel, NamedValue, Statement } from '../../../ir/ir.ts';
import { holdsSpan, isSameSpan, type Span } from '../../../ir/source.ts';
import { nodesOf, type Node } from '../../../ir/walk.ts';
import { edited, insertBefore, separatorAt, unusedName } from '../../text-edits.ts';
import { isInvariant, isRepeatable, pathTo, refuse, textOf, variableOf, writesIn, writtenNodes } from './reading.ts';
import { freeStatements } from './statements.ts';

type Branch = Extract<Statement, { kind: 'if' }>;

/** As it is written, from `if` to the brace. */
function headOf(kernel: Kernel, { span }: Branch): string {
  const node = freeStatements(kernel.source.code).find(({ start }) => start === span.start);
  if (node?.kind !== 'if') refuse(kernel, span, 'is a later arm of another branch');
  return textOf(kernel, { start: span.start, end: node.body.start + 1 });
}

/** Ends a branch before the statement with the second access, and starts it again there. */
function cut(kernel: Kernel, branch: Branch, first: Span, second: Span): string | undefined {
  const { code } = kernel.source;
  const { accept, reject, condition } = branch;
  const at = accept.findIndex(({ span }) => holdsSpan(span, second));
  const later = accept[at];
  if (!later || holdsSpan(later.span, first) || reject.length > 0 || !isInvariant(kernel, condition, branch))
    return undefined;
  const ended = { start: branch.span.start, end: later.span.start };
  const isLost = (node: Node): boolean =>
    (node.kind === 'value' && holdsSpan(ended, node.value.span)) ||
    (node.kind === 'variable' && holdsSpan(ended, node.variable.span));
  if (nodesOf(accept.slice(at)).some(isLost)) return undefined;
  const [outer, inner] = [separatorAt(code, branch.span), separatorAt(code, later.span)];
  const start = code.slice(0, later.span.start).trimEnd().length;
  const text = `${inner === ' ' ? ' ' : outer}}${outer}${headOf(kernel, branch)}`;
  return edited(code, [{ start, end: start, text }]);
}

/** Loads into a local before the statement, under the same conditions. */
function loadEarly(kernel: Kernel, path: readonly Node[], load: Extract<Expression, { kind: 'load' }>): string {
  const { code } = kernel.source;
  const top = path[0] as Statement;
  const cannot = (): never => refuse(kernel, load.span, 'cannot be read ahead of the statements around it');
  const earlier = writesIn(top).filter(({ span }) => span.end <= load.span.start);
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

export function withSplit(kernel: Kernel, statement: Span, first: Span, second: Span): string {
  const top = pathTo(kernel, (node) => node.kind === 'if' && isSameSpan(node.span, statement)).at(-1);
  const parted = top?.kind === 'if' ? cut(kernel, top, first, second) : undefined;
  if (parted) return parted;
  const path = pathTo(kernel, (node) => node.kind === 'load' && isSameSpan(node.span, first));
  const [load, from] = [path.at(-1), path.findIndex(({ span }) => isSameSpan(span, statement))];
  if (load?.kind !== 'load' || from < 0) refuse(kernel, second, 'cannot be parted from the access that it races with');
  return loadEarly(kernel, path.slice(from), load);
}
