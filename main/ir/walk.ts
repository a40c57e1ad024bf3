/** Traversal of the IR, for analyses that care about a few kinds of node. */
import type { Expression, Reference, Statement } from './ir.ts';

/** Every kind is distinct across the three, so `kind` alone narrows a node. */
export type Node = Statement | Expression | Reference;

/** In the order of evaluation. A call's children are its arguments, not the callee's body. */
export function childrenOf(node: Node): readonly Node[] {
  switch (node.kind) {
    case 'constant':
    case 'value':
    case 'input':
    case 'barrier':
    case 'break':
    case 'continue':
      return [];
    case 'variable':
      return optional(node.element ?? null);
    case 'addressed':
      return [node.address];
    case 'view':
      return [node.buffer, node.offset, ...optional(node.size)];
    case 'dereference':
      return [node.pointer];
    case 'member-reference':
    case 'member':
    case 'swizzle':
      return [node.base];
    case 'index-reference':
    case 'index':
      return [node.base, node.index];
    case 'load':
    case 'address':
      return [node.reference];
    case 'atomic':
      return [node.reference, ...node.args];
    case 'unary':
    case 'convert':
    case 'bitcast':
    case 'splat':
      return [node.operand];
    case 'binary':
    case 'logical':
    case 'matrix-product':
      return [node.left, node.right];
    case 'construct':
      return node.parts;
    case 'call':
    case 'builtin':
    case 'print':
      return node.args;
    case 'block':
      return node.body;
    case 'let':
      return [node.initializer];
    case 'var':
      return optional(node.variable.initializer);
    case 'store':
      return [node.reference, node.value];
    case 'evaluate':
      return [node.expression];
    case 'if':
      return [node.condition, ...node.accept, ...node.reject];
    case 'switch':
      return [node.selector, ...node.cases.flatMap(({ body }) => body)];
    case 'loop':
      return [...optional(node.condition), ...node.body, ...node.continuing, ...optional(node.breakIf)];
    case 'return':
      return optional(node.value);
  }
}

function optional(node: Node | null): Node[] {
  return node ? [node] : [];
}

/** Visits each node before its children. `parent` is null for the roots. */
export function walk(roots: readonly Node[], visit: (node: Node, parent: Node | null) => void): void {
  const descend = (node: Node, parent: Node | null): void => {
    visit(node, parent);
    for (const child of childrenOf(node)) descend(child, node);
  };
  for (const root of roots) descend(root, null);
}

/** The variable, the pointer, the address or the view that a reference starts from. */
export function rootOf(reference: Reference): Exclude<Reference, { base: unknown }> {
  return 'base' in reference ? rootOf(reference.base) : reference;
}

/** With `throughCalls`, also those of every function that they call. */
export function nodesOf(roots: readonly Node[], throughCalls = false): Node[] {
  const nodes: Node[] = [];
  const bodies = new Set([roots]);
  for (const body of bodies) {
    walk(body, (node) => {
      nodes.push(node);
      if (throughCalls && node.kind === 'call') bodies.add(node.callee.body);
    });
  }
  return nodes;
}

export function isJump(node: Node | undefined): boolean {
  return node?.kind === 'break' || node?.kind === 'continue' || node?.kind === 'return';
}

export function childListsOf(node: Statement): (readonly Statement[])[] {
  if (node.kind === 'if') return [node.accept, node.reject];
  if (node.kind === 'switch') return node.cases.map((arm) => arm.body);
  if (node.kind === 'loop') return [node.body, node.continuing];
  return node.kind === 'block' ? [node.body] : [];
}

/** This list of statements, and every one within it. */
export function listsIn(body: readonly Statement[]): (readonly Statement[])[] {
  return [body, ...body.flatMap(childListsOf).flatMap(listsIn)];
}
