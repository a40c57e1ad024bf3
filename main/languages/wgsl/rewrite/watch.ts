/** Puts a user's expression into the shader, so that the front end reads it in the scope of its line. */
import type { Statement as Syntax } from 'wesl/core';
import { orShaderError, ShaderError } from '../../../ir/error.ts';
import type { Kernel } from '../../../ir/ir.ts';
import { holdsSpan, isSameSpan, locate, type Span } from '../../../ir/source.ts';
import { isStored } from '../../../ir/types.ts';
import { nodesOf, type Node } from '../../../ir/walk.ts';
import type { Entry } from '../../language.ts';
import { CannotRewrite, type StatementGap, type Watch, type WatchPoint } from '../../rewriter.ts';
import { unusedName } from '../../text-edits.ts';
import { compileKernel } from '../compile.ts';
import { hasEffect } from './reading.ts';
import { freeStatements } from './statements.ts';

/** In the order in which they are tried. A loop's variable is only in scope in its body. */
function gapsAt({ source, functions }: Kernel, line: number): StatementGap[] {
  const own = freeStatements(source.code).filter(
    (node) => locate(source, node.start).line === line && functions.some(({ span }) => holdsSpan(span, node)),
  );
  const firstInside = (node: Syntax): Syntax[] => (node.kind === 'for' ? node.body.body.slice(0, 1) : []);
  return [
    ...[...own, ...own.flatMap(firstInside)].map((statement) => ({ side: 'before', statement }) as const),
    ...own.map((statement) => ({ side: 'after', statement }) as const),
  ];
}

function watchAt(
  code: string,
  entry: Entry,
  { side, statement }: StatementGap,
  watch: Watch,
): WatchPoint | ShaderError {
  const name = unusedName(`${code} ${watch.expression} ${watch.condition}`, 'watched');
  const [test, held] = [`if (${watch.condition ?? 'true'}) { `, `let ${name} = (${watch.expression});`];
  const text = `${test}${held} _ = ${name}; }`;
  const start = side === 'before' ? statement.start : statement.end;
  const changed = code.slice(0, start) + text + code.slice(start);
  const kernel = orShaderError(() => compileKernel(changed, entry.entryPoint ?? undefined, entry.overrides));
  if (kernel instanceof ShaderError) return kernel;

  const added = { start, end: start + text.length };
  const nodes = nodesOf(kernel.functions.flatMap(({ body }) => body));
  const find = (kind: Node['kind'], span: Span): Node | undefined =>
    nodes.find((node) => node.kind === kind && isSameSpan(node.span, span));
  const branch = find('if', added);
  const holding = find('let', { start: start + test.length, end: start + test.length + held.length });
  if (branch?.kind !== 'if' || !holding || branch.accept[0] !== holding)
    throw new CannotRewrite('the expression and the condition must each be one expression');
  if (holding.kind === 'let' && !isStored(holding.value.type))
    throw new CannotRewrite(`it is a ${holding.value.type.kind}, and has no value to show`);
  if (nodesOf([branch], true).some(hasEffect)) throw new CannotRewrite('it would change what the kernel does');
  return { kernel, name, side, added, stop: (branch.accept.at(-1) as Node).span };
}

export function withWatch(kernel: Kernel, entry: Entry, watch: Watch): WatchPoint {
  let problem: string | undefined;
  for (const gap of gapsAt(kernel, watch.line)) {
    const point = watchAt(kernel.source.code, entry, gap, watch);
    if (!(point instanceof ShaderError)) return point;
    // A name that one place lacks says less than what is wrong where it is known.
    if (problem === undefined || problem.endsWith('is not declared')) problem = point.reason;
  }
  throw new CannotRewrite(problem ?? `no statement of this kernel starts at line ${watch.line}`);
}
