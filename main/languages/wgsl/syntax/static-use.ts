/** Which module-scope declarations use which. Needs only names, so it works on code that the checker would refuse. */
import type { ExpressionElem, HasAttributes, Statement } from 'wesl/core';
import { fail } from '../../../ir/error.ts';
import { nameOf, type Declaration, type ParsedModule } from './parse.ts';

/** `root` and all that it reaches, each after what it uses. Iterative, since a chain of declarations has no limit. */
export function inDependencyOrder(
  module: ParsedModule,
  root: Declaration,
  skip: (declaration: Declaration) => boolean = () => false,
): Declaration[] {
  const finished = new Set<Declaration>();
  const started = new Set([root]);
  const path = [{ declaration: root, names: freeNames(root).values() }];
  for (let top = path.at(-1); top; top = path.at(-1)) {
    const { done, value: name } = top.names.next();
    if (done) {
      finished.add(top.declaration);
      path.pop();
      continue;
    }
    const used = module.declarations.get(name);
    if (!used || finished.has(used) || skip(used)) continue;
    if (started.has(used)) fail(used.name, `'${name}' depends on itself`);
    started.add(used);
    path.push({ declaration: used, names: freeNames(used).values() });
  }
  return [...finished];
}

/** Whether any of these uses a name that the module does not declare. */
export function usesPredeclared(module: ParsedModule, declarations: readonly Declaration[], name: string): boolean {
  return !module.declarations.has(name) && declarations.some((declaration) => freeNames(declaration).has(name));
}

const freeNamesCache = new WeakMap<Declaration, ReadonlySet<string>>();

function freeNames(declaration: Declaration): ReadonlySet<string> {
  const names = freeNamesCache.get(declaration) ?? new FreeNames(declaration).names;
  freeNamesCache.set(declaration, names);
  return names;
}

/** The names that a declaration mentions where no local hides them. */
class FreeNames {
  readonly names = new Set<string>();
  private readonly scopes: Set<string>[] = [];

  constructor(node: Declaration) {
    this.attributes(node);
    if (node.kind === 'alias') {
      this.expressions(node.typeRef);
    } else if (node.kind === 'struct') {
      for (const member of node.members) {
        this.attributes(member);
        this.expressions(member.typeRef);
      }
    } else if (node.kind === 'fn') {
      for (const parameter of node.params) this.expressions(parameter.name.typeRef);
      this.expressions(node.returnType);
      this.scopes.push(new Set(node.params.map(nameOf)));
      this.statement(node.body);
    } else {
      this.expressions(node.name.typeRef, node.init);
    }
  }

  private attributes(node: HasAttributes): void {
    for (const { attribute } of node.attributes ?? []) {
      if (attribute.kind === '@attribute') attribute.params?.forEach(({ expression }) => this.expressions(expression));
    }
  }

  private statement(node: Statement | undefined): void {
    switch (node?.kind) {
      case 'block':
        this.scopes.push(new Set());
        for (const child of node.body) this.statement(child);
        this.scopes.pop();
        break;
      case 'var':
      case 'let':
      case 'const':
        // The name comes into scope only after its initializer.
        this.expressions(node.name.typeRef, node.init);
        this.scopes.at(-1)?.add(nameOf(node));
        break;
      case 'for':
        this.scopes.push(new Set());
        this.statement(node.init);
        this.expressions(node.condition);
        this.statement(node.update);
        this.statement(node.body);
        this.scopes.pop();
        break;
      case 'if':
      case 'while':
        this.expressions(node.condition);
        this.statement(node.body);
        if (node.kind === 'if') this.statement(node.else);
        break;
      case 'loop':
      case 'continuing':
        this.statement(node.body);
        break;
      case 'switch':
        this.expressions(node.selector);
        for (const { selectors, body } of node.clauses) {
          for (const selector of selectors) if (selector !== 'default') this.expressions(selector);
          this.statement(body);
        }
        break;
      case 'assign':
        return this.expressions(node.lhs.kind === 'phony' ? undefined : node.lhs, node.rhs);
      case 'increment':
      case 'decrement':
        return this.expressions(node.target);
      case 'return':
        return this.expressions(node.value);
      case 'break':
        return this.expressions(node.condition);
      case 'call':
        return this.expressions(node.call);
      case 'assert':
        return this.expressions(node.expression);
    }
  }

  private expressions(...roots: (ExpressionElem | undefined)[]): void {
    const queue = roots.filter((root) => root !== undefined);
    for (const node of queue) {
      if (node.kind === 'ref' || node.kind === 'type') {
        const name = (node.kind === 'ref' ? node.ident : node.name).originalName;
        if (!this.scopes.some((scope) => scope.has(name))) this.names.add(name);
      }
      for (const child of childrenOf(node)) queue.push(child);
    }
  }
}

function childrenOf(node: ExpressionElem): readonly ExpressionElem[] {
  switch (node.kind) {
    case 'literal':
    case 'ref':
      return [];
    case 'type':
      return node.templateParams ?? [];
    case 'parenthesized-expression':
    case 'unary-expression':
      return [node.expression];
    case 'component-expression':
      return [node.base, node.access];
    case 'component-member-expression':
      return [node.base];
    case 'binary-expression':
      return [node.left, node.right];
    case 'call-expression':
      return [node.function, ...node.arguments];
  }
}
