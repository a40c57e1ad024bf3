/** Keeps one access within its array. */
import { isSubgroupBuiltin } from '../../../ir/builtins.ts';
import type { Kernel, Statement } from '../../../ir/ir.ts';
import { isShared, type MemorySpace } from '../../../ir/lowered/program.ts';
import { holdsSpan, type Span } from '../../../ir/source.ts';
import { isJump, nodesOf, type Node } from '../../../ir/walk.ts';
import { CANNOT_RETURN, type Guard } from '../../rewriter.ts';
import { NO_SUCH_ROW, rowTestsAt, rowTestText } from '../../row-tests.ts';
import { edited, enclose, insertBefore, type TextEdit } from '../../text-edits.ts';
import { algebraOf, operandText } from './algebra.ts';
import { isRepeatable, isStatement, pathToAccess, refuse, stepsOf, textOf, writtenNodes } from './reading.ts';
import { isInvariant, listHolding, usesNameFrom, variableOf, type Access } from './reading.ts';
import { isFreeStatement } from './statements.ts';

function needsOthers(node: Node): boolean {
  if (node.kind === 'builtin') return isSubgroupBuiltin(node.name) || node.name === 'workgroupUniformLoad';
  return node.kind === 'barrier';
}

/** A statement, and those after it up to the last that uses what they declare. Undefined if they cannot all be skipped. */
function statementsNeeding(kernel: Kernel, statement: Statement, isForLoad: boolean): Span | undefined {
  const list = listHolding(kernel, statement);
  const whole = { ...statement.span };
  for (const later of list.slice(list.indexOf(statement))) if (usesNameFrom([later], whole)) whole.end = later.span.end;
  const skipped = list.filter(({ span }) => holdsSpan(whole, span));
  // A variable that is only assigned there would keep a stale value, where one that is updated just leaves something out.
  const goesStale = (node: Node): boolean => {
    const variable = node.kind === 'store' && variableOf(node.reference);
    if (!variable || isShared(variable.space as MemorySpace) || holdsSpan(whole, variable.span)) return false;
    return !nodesOf([node.value]).some((read) => read.kind === 'variable' && read.variable === variable);
  };
  const isHarmed = isForLoad && nodesOf(skipped).some((node) => isJump(node) || goesStale(node));
  const isFree = isFreeStatement(kernel.source.code, statement.span);
  return isFree && !isHarmed && !nodesOf(skipped, true).some(needsOthers) ? whole : undefined;
}

/** Ends some threads before the entry point's statement that holds `ahead`. The condition's parts are those at `access`. */
export function withReturn(
  kernel: Kernel,
  access: Span,
  ahead: Span,
  condition: string,
  parts: readonly Node[],
): string {
  const { body } = kernel.entryPoint;
  const [from = -1, to = -1] = [ahead, access].map((span) => body.findIndex((each) => holdsSpan(each.span, span)));
  const first = body[from];
  const isKnown = body.slice(from, to).every((each) => parts.every((part) => isInvariant(kernel, part, each)));
  if (!first || to < from || !isKnown || nodesOf(body, true).some(needsOthers)) refuse(kernel, access, CANNOT_RETURN);
  const { code } = kernel.source;
  return edited(code, [insertBefore(code, first.span, [`if (${condition}) { return; }`])]);
}

export function withGuard(kernel: Kernel, { access: span, limit, way, ahead, rows = [] }: Guard): string {
  const { code } = kernel.source;
  const path = pathToAccess(kernel, span);
  const { kind, reference } = path.at(-1) as Access;
  const statement = path.findLast(isStatement) as Statement;
  const steps = stepsOf(reference).filter((step) => step.kind === 'index-reference');
  const countOf = ({ base: { type } }: (typeof steps)[number]): unknown => type.kind === 'array' && type.count;
  const step = steps.find((each) => countOf(each) === limit) ?? steps.find((each) => countOf(each) === null);
  if (!step || !writtenNodes(kernel, step.index).every(isRepeatable))
    refuse(kernel, span, 'has no index that can be tested ahead of it');

  const { base } = step;
  const array = base.kind === 'dereference' ? textOf(kernel, base.pointer.span) : `&${textOf(kernel, base.span)}`;
  const length = countOf(step) === null ? `arrayLength(${array})` : `${limit}u`;
  const written = textOf(kernel, step.index.span);
  const index = step.index.type.name !== 'u32' ? `u32(${written})` : /[&|^<>]/.test(written) ? `(${written})` : written;
  const inRow = (rowTestsAt(algebraOf(kernel), step.index, rows) ?? refuse(kernel, span, NO_SUCH_ROW)).map((test) =>
    rowTestText(test, (value, isFactor) => operandText(kernel, value, isFactor)),
  );
  const isWithin = [...inRow, `${index} < ${length}`].join(' && ');
  const indexed = (by: string): TextEdit => ({
    start: code.indexOf('[', base.span.end),
    end: step.span.end,
    text: `[${by}]`,
  });

  if (way === 'displace')
    return edited(code, [indexed(`select(${index} + ${limit}u, ${index}, ${['true', ...inRow].join(' && ')})`)]);
  if (way === 'return') {
    if (!kernel.entryPoint.body.includes(statement)) refuse(kernel, span, CANNOT_RETURN);
    return withReturn(kernel, span, ahead ?? span, `${index} >= ${length}`, [step.index]);
  }
  if (way === 'skip') {
    const skipped = statementsNeeding(kernel, statement, kind === 'load');
    if (!skipped) refuse(kernel, span, 'is in a statement that cannot be skipped');
    return edited(code, [enclose(code, skipped, `if (${isWithin})`)]);
  }
  const clamped = indexed(`min(${index}, ${length} - 1u)`);
  if (way === 'last') return edited(code, [clamped]);
  const { type } = reference;
  if (type.kind !== 'scalar' && type.kind !== 'vector')
    refuse(kernel, span, 'is of a type that `select` does not take');
  const value = edited(code, [clamped], reference.span);
  return edited(code, [{ ...reference.span, text: `select(${type.name}(), ${value}, ${isWithin})` }]);
}
