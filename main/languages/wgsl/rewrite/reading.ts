/** What the rewrites ask of a kernel's IR. */
import { isSubgroupBuiltin } from '../../../ir/builtins.ts';
import type { Kernel, Reference, Statement, Variable } from '../../../ir/ir.ts';
import { holdsSpan, isSameSpan, locate, type Span } from '../../../ir/source.ts';
import { childrenOf, listsIn, nodesOf, rootOf, type Node } from '../../../ir/walk.ts';
import { CannotRewrite } from '../../rewriter.ts';

export type Access = Extract<Node, { kind: 'load' | 'store' | 'atomic' | 'address' }>;

const STATEMENTS = new Set('block let var store evaluate if switch loop break continue return'.split(' '));

export function isStatement(node: Node): node is Statement {
  return STATEMENTS.has(node.kind);
}

export function isAccess(node: Node): node is Access {
  return 'reference' in node;
}

export function textOf({ source }: Kernel, { start, end }: Span): string {
  return source.code.slice(start, end);
}

/** The same for two mentions of one place, however they are spaced. */
export function spellingOf(kernel: Kernel, { span }: { readonly span: Span }): string {
  return textOf(kernel, span).replace(/\s+/g, '');
}

export function refuse(kernel: Kernel, span: Span, why: string): never {
  throw new CannotRewrite(`\`${textOf(kernel, span)}\` at line ${locate(kernel.source, span.start).line} ${why}`);
}

/** Undefined behind a pointer. */
export function variableOf(reference: Reference): Variable | undefined {
  const root = rootOf(reference);
  return root.kind === 'variable' ? root.variable : undefined;
}

/** From the variable outward. */
export function stepsOf(reference: Reference): Extract<Reference, { base: unknown }>[] {
  return 'base' in reference ? [...stepsOf(reference.base), reference] : [];
}

/** The nodes from a statement of a function's body down to the last that `isSought`. */
export function pathTo({ functions }: Kernel, isSought: (node: Node) => boolean): Node[] {
  const search = (nodes: readonly Node[]): Node[] => {
    for (const node of nodes.toReversed()) {
      const below = isSought(node) ? [] : search(childrenOf(node));
      if (isSought(node) || below.length > 0) return [node, ...below];
    }
    return [];
  };
  return search(functions.flatMap(({ body }) => body));
}

/** Whether they mention a name that is declared in a span. */
export function usesNameFrom(statements: readonly Statement[], span: Span): boolean {
  return nodesOf(statements).some(
    (node) =>
      (node.kind === 'value' && holdsSpan(span, node.value.span)) ||
      (node.kind === 'variable' && holdsSpan(span, node.variable.span)),
  );
}

/** The statements of its block. */
export function listHolding({ functions }: Kernel, statement: Statement): readonly Statement[] {
  return functions.flatMap(({ body }) => listsIn(body)).find((list) => list.includes(statement)) ?? [];
}

/** Of a site's span. Where a statement both loads and stores there, it leads to the store. */
export function pathToAccess(kernel: Kernel, span: Span): Node[] {
  const path = pathTo(
    kernel,
    (node) => isAccess(node) && [node, node.reference].some((each) => isSameSpan(each.span, span)),
  );
  return path.length > 0 ? path : refuse(kernel, span, 'is not a plain access');
}

/** On anything but its own function's variables, or on other threads. */
export function hasEffect(node: Node): boolean {
  if (node.kind === 'store') return variableOf(node.reference)?.space !== 'function';
  if (node.kind === 'builtin') return /Store|UniformLoad/.test(node.name);
  return node.kind === 'barrier' || node.kind === 'print' || (node.kind === 'atomic' && node.operation !== 'load');
}

/** Whether evaluating it once more, or in fewer threads, gives the same and changes nothing else. */
export function isRepeatable(node: Node): boolean {
  const dependsOnOthers = (each: Node): boolean =>
    each.kind === 'atomic' || (each.kind === 'builtin' && isSubgroupBuiltin(each.name));
  return !nodesOf([node], true).some((each) => hasEffect(each) || dependsOnOthers(each));
}

/** Those that may change memory. */
export function writesIn(statement: Statement): Access[] {
  const all = nodesOf([statement], true);
  const measured = new Set(
    all.flatMap((node) => (node.kind === 'builtin' && node.name === 'arrayLength' ? node.args : [])),
  );
  return all.filter(isAccess).filter((node) => node.kind !== 'load' && !measured.has(node as never));
}

/** With the expressions for which the front end's temporaries stand. */
export function writtenNodes(kernel: Kernel, node: Node): Node[] {
  return nodesOf([node]).flatMap((each) => {
    if (each.kind !== 'value' || each.value.name !== null) return each;
    const held = pathTo(kernel, (other) => other.kind === 'let' && other.value === each.value).at(-1);
    return held?.kind === 'let' ? writtenNodes(kernel, held.initializer) : [];
  });
}

/** Whether an expression or a place is the same just before a statement as anywhere in it. */
export function isInvariant(kernel: Kernel, node: Node, statement: Statement): boolean {
  const written = new Set(writesIn(statement).map(({ reference }) => variableOf(reference)));
  return writtenNodes(kernel, node).every((each) => {
    if (each.kind === 'value') return !holdsSpan(statement.span, each.value.span);
    // A constant of the statement's own is not in scope before it.
    if (each.kind === 'constant') return !declaresConstant(kernel, statement, each.span);
    if (each.kind !== 'load') return each.kind !== 'call' && isRepeatable(each);
    const variable = variableOf(each.reference);
    if (!variable || holdsSpan(statement.span, variable.span)) return false;
    return variable.access === 'read' || (!written.has(variable) && !written.has(undefined));
  });
}

function declaresConstant(kernel: Kernel, statement: Statement, use: Span): boolean {
  const declared = Array.from(textOf(kernel, statement.span).matchAll(/\bconst\s+(\w+)/g), ([, name]) => name);
  return (textOf(kernel, use).match(/\w+/g) ?? []).some((word) => declared.includes(word));
}
