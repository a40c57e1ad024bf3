/**
 * Where wesl 0.7.31 misreads valid WGSL. The source is rewritten before parsing without moving any offset, and operators
 * are read back from the original afterwards.
 */
import type { BinaryExpression, BinaryOperator, ExpressionElem, UnaryExpression, UnaryOperator } from 'wesl/core';
import { fail } from '../../../ir/error.ts';
import { LINE_BREAK, type Span } from '../../../ir/source.ts';

export function maskForWesl(code: string): string {
  return (
    maskComparisons(blankComments(code))
      // `a--b` and `--a` are two minus signs, but wesl sees a decrement. A real one ends its statement.
      .replace(/--(?![\s\u0085\u200e\u200f]*[;)])/g, '-~')
      // wesl rejects the first on a function's body and the second anywhere. Neither changes what a kernel computes.
      .replace(/@\s*diagnostic\s*\([^()]*\)/g, (attribute) => ' '.repeat(attribute.length))
      .replace(/@\s*builtin\s*\(\s*frag_depth\s*,[^()]*\)/g, (attribute) => ' '.repeat(attribute.length))
  );
}

export function unaryOperatorOf(node: UnaryExpression, code: string): UnaryOperator['value'] {
  return code[node.operator.start] === '-' ? '-' : node.operator.value;
}

// wesl takes a multiplication directly followed by a comment for the end of a comment.
function blankComments(code: string): string {
  const opening = /\/[/*]/g;
  let result = '';
  for (let match = opening.exec(code); match; match = opening.exec(code)) {
    const end = match[0] === '//' ? lineEnd(code, match.index) : blockCommentEnd(code, match.index);
    result += code.slice(result.length, match.index) + ' '.repeat(end - match.index);
    opening.lastIndex = end;
  }
  return result + code.slice(result.length);
}

function lineEnd(code: string, start: number): number {
  const lineBreak = new RegExp(LINE_BREAK);
  lineBreak.lastIndex = start;
  return lineBreak.exec(code)?.index ?? code.length;
}

function blockCommentEnd(code: string, start: number): number {
  const delimiter = /\/\*|\*\//g;
  delimiter.lastIndex = start;
  let depth = 0;
  for (let match = delimiter.exec(code); match; match = delimiter.exec(code)) {
    depth += match[0] === '/*' ? 1 : -1;
    if (depth === 0) return delimiter.lastIndex;
  }
  return fail({ start, end: code.length }, 'This comment is never closed');
}

const TEMPLATE_TOKENS = /\d[\w.]*|([_\p{XID_Start}]\p{XID_Continue}*)|<<=?|[<=!]=|&&|\|\||[^\s\u0085\u200e\u200f]/gu;

/**
 * wesl's search for a template's `>` runs past closing brackets, so it rejects `u32(a < b) >> 1`. This is the
 * specification's template list discovery; each `<` that opens no list becomes `>`, which parses the same way.
 */
function maskComparisons(code: string): string {
  const comparisons = new Set<number>();
  const pending: { offset: number; depth: number }[] = [];
  let depth = 0;
  let afterName = false;
  for (const { 0: token, 1: name, index: offset } of code.matchAll(TEMPLATE_TOKENS)) {
    const innermost = pending.at(-1);
    if (token === '<') {
      comparisons.add(offset);
      if (afterName) pending.push({ offset, depth });
    } else if (token === '>' && innermost?.depth === depth) {
      comparisons.delete(innermost.offset);
      pending.pop();
    } else if (token === '(' || token === '[') {
      depth++;
    } else if (token === ')' || token === ']' || token === '&&' || token === '||') {
      while ((pending.at(-1)?.depth ?? -Infinity) >= depth) pending.pop();
      if (token === ')' || token === ']') depth--;
    } else if (token === ';' || token === '{' || token === ':') {
      pending.length = 0;
    }
    afterName = name !== undefined;
  }
  return code.replace(/</g, (token, offset: number) => (comparisons.has(offset) ? '>' : token));
}

/** A binary expression whose grouping can be trusted. */
export interface Operation extends Span {
  readonly kind: 'operation';
  readonly operator: BinaryOperator['value'];
  readonly left: ExpressionElem | Operation;
  readonly right: ExpressionElem | Operation;
}

const LOOSEST_FIRST = ['||', '&&', '| ^ &', '== != < <= > >=', '<< >>', '+ -', '* / %'];
const PRECEDENCE = new Map(
  LOOSEST_FIRST.flatMap((operators, level) => operators.split(' ').map((operator) => [operator, level])),
);

/** wesl groups `a < b * c + d` as `(a < b * c) + d`. Its operands are in the right order, so group them afresh. */
export function regroup(root: BinaryExpression, code: string): ExpressionElem | Operation {
  const waiting: { left: ExpressionElem | Operation; operator: Operation['operator']; level: number }[] = [];
  const ancestors: BinaryExpression[] = [];
  let next: ExpressionElem = root;
  for (;;) {
    for (; next.kind === 'binary-expression'; next = next.left) ancestors.push(next);
    let operand: ExpressionElem | Operation = next;
    const following = ancestors.pop();
    const operator = following && (code.slice(...following.operator.span) as Operation['operator']);
    const level = PRECEDENCE.get(operator ?? '') ?? -1;
    for (let top = waiting.at(-1); top && top.level >= level; top = waiting.at(-1)) {
      const { left } = top;
      operand = {
        kind: 'operation',
        operator: top.operator,
        left,
        right: operand,
        start: left.start,
        end: operand.end,
      };
      waiting.pop();
    }
    if (!following || !operator) return operand;
    waiting.push({ left: operand, operator, level });
    next = following.right;
  }
}
