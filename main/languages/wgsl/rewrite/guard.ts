/** Keeps one access within its array. */
import { isSubgroupBuiltin } from '../../../ir/builtins.ts';
import type { Kernel, Statement } from '../../../ir/ir.ts';
import { nodesOf, type Node } from '../../../ir/walk.ts';
import type { Guard } from '../../rewriter.ts';
import { edited, insertBefore } from '../../text-edits.ts';
import { isRepeatable, isStatement, pathToAccess, refuse, stepsOf, textOf, writtenNodes } from './reading.ts';
import type { Access } from './reading.ts';
import { isFreeStatement } from './statements.ts';

function needsOthers(node: Node): boolean {
  if (node.kind === 'builtin') return isSubgroupBuiltin(node.name) || node.name === 'workgroupUniformLoad';
  return node.kind === 'barrier';
}

export function withGuard(kernel: Kernel, { access: span, limit, returns }: Guard): string {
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

  if (returns) {
    const { body } = kernel.entryPoint;
    if (!body.includes(statement) || nodesOf(body, true).some(needsOthers))
      refuse(kernel, span, 'is where a thread cannot simply return');
    return edited(code, [insertBefore(code, statement.span, [`if (${index} >= ${length}) { return; }`])]);
  }
  if (kind !== 'load') {
    const isWhole = statement.kind === 'store' || statement.kind === 'evaluate';
    if (!isWhole || !isFreeStatement(code, statement.span) || nodesOf([statement], true).some(needsOthers))
      refuse(kernel, span, 'is in a statement that cannot be skipped');
    const text = `if (${index} < ${length}) { ${textOf(kernel, statement.span)} }`;
    return edited(code, [{ ...statement.span, text }]);
  }
  const { type } = reference;
  if (type.kind !== 'scalar' && type.kind !== 'vector')
    refuse(kernel, span, 'is of a type that `select` does not take');
  const clamped = { start: base.span.end, end: step.span.end, text: `[min(${index}, ${length} - 1u)]` };
  const value = edited(code, [{ ...clamped, start: code.indexOf('[', base.span.end) }], reference.span);
  return edited(code, [{ ...reference.span, text: `select(${type.name}(), ${value}, ${index} < ${length})` }]);
}
