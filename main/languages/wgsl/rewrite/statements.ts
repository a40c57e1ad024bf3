import type { FnElem, Statement } from 'wesl/core';
import { isSameSpan, type Span } from '../../../ir/source.ts';
import { parseModule } from '../syntax/parse.ts';

function blocksOf(node: Statement): (readonly Statement[])[] {
  if (node.kind === 'block') return [node.body];
  if (node.kind === 'switch') return node.clauses.map(({ body }) => body.body);
  if (node.kind === 'if') return [node.body.body, ...(node.else ? blocksOf(node.else) : [])];
  return 'body' in node ? [node.body.body] : [];
}

function within(statements: readonly Statement[]): Statement[] {
  return statements.flatMap((node) => [node, ...blocksOf(node).flatMap(within)]);
}

/** Those that stand in a block and so can have another beside them, unlike the parts of a `for` or an `else if`. */
export function freeStatements(code: string): Statement[] {
  const functions = [...parseModule(code).declarations.values()].filter((node): node is FnElem => node.kind === 'fn');
  return functions.flatMap(({ body }) => within(body.body));
}

export function isFreeStatement(code: string, span: Span): boolean {
  return freeStatements(code).some((statement) => isSameSpan(statement, span));
}
