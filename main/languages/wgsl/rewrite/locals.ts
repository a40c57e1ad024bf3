/** Keeps what a loop touches again and again in a local variable. */
import type { Kernel, Reference, Statement } from '../../../ir/ir.ts';
import { holdsSpan, isSameSpan, type Span } from '../../../ir/source.ts';
import { nodesOf } from '../../../ir/walk.ts';
import { NOT_LOCAL } from '../../rewriter.ts';
import { edited, insertAfter, insertBefore, unusedName, type TextEdit } from '../../text-edits.ts';
import { isAccess, isInvariant, pathToAccess, refuse, spellingOf, stepsOf, textOf } from './reading.ts';
import { variableOf, writesIn, type Access } from './reading.ts';
import { freeStatements } from './statements.ts';

function areApart(a: Reference, b: Reference): boolean {
  const [ours, theirs] = [a, b].map((reference) =>
    stepsOf(reference).map((step) =>
      step.kind === 'member-reference' ? step.member.index : step.index.kind === 'constant' ? step.index.value : null,
    ),
  );
  return !!ours?.some((part, i) => part !== null && (theirs?.[i] ?? null) !== null && part !== theirs?.[i]);
}

/** A loop's mentions of a place, if a local can stand for it there. */
function mentionsIn(kernel: Kernel, loop: Statement, place: Reference): Access[] | undefined {
  const variable = variableOf(place);
  const isSame = ({ kind, reference, span }: Access): boolean =>
    (kind === 'load' || kind === 'store') &&
    holdsSpan(loop.span, span) &&
    spellingOf(kernel, reference) === spellingOf(kernel, place);
  const mayTouch = ({ reference }: Access): boolean => {
    const other = variableOf(reference);
    return other ? other === variable && !areApart(reference, place) : reference.space === place.space;
  };
  const accesses = nodesOf([loop], true).filter(isAccess);
  const own = accesses.filter(isSame);
  const isStored = own.some(({ kind }) => kind === 'store');
  const rivals = isStored ? accesses.filter(({ kind }) => kind === 'load').concat(writesIn(loop)) : writesIn(loop);
  const canLeave = nodesOf([loop]).some(({ kind }) => kind === 'return');
  const isSafe =
    variable &&
    own.every(({ reference }) => isInvariant(kernel, reference, loop)) &&
    !rivals.some((other) => !isSame(other) && mayTouch(other)) &&
    !(isStored && canLeave);
  return isSafe ? own : undefined;
}

/** The left side of a plain store to the place, just before the loop. After a store, a compiler has to doubt the loop's other loads. */
function initialStore(kernel: Kernel, loop: Span, place: Reference): Span | undefined {
  const { code } = kernel.source;
  const last = freeStatements(code).find(
    ({ end }) => end <= loop.start && /^[\s;]*$/.test(code.slice(end, loop.start)),
  );
  const [, left] = (last && /^([^=;]*?)\s*=[^=]/.exec(textOf(kernel, last))) ?? [];
  const isPlain = place.type.kind === 'scalar' || place.type.kind === 'vector';
  const isSame = left?.replace(/\s+/g, '') === spellingOf(kernel, place);
  return last && left && isPlain && isSame ? { start: last.start, end: last.start + left.length } : undefined;
}

export function withLocals(kernel: Kernel, accesses: readonly Span[]): string {
  const { code } = kernel.source;
  const edits: TextEdit[] = [];
  const done = new Set<Access>();
  let taken = code;
  for (const span of accesses) {
    const path = pathToAccess(kernel, span);
    const access = path.at(-1) as Access;
    if (done.has(access)) continue;
    // The outermost that allows it. A `for` is a block with the same span as its loop.
    for (const { span: whole } of path.filter(({ kind }) => kind === 'loop')) {
      const loop = path.find((node) => isSameSpan(node.span, whole)) as Statement;
      const mentions = mentionsIn(kernel, loop, access.reference);
      if (!mentions) continue;
      const place = textOf(kernel, access.reference.span);
      const name = unusedName(taken, /\W/.test(place) ? place : `local ${place}`);
      const isStored = mentions.some(({ kind }) => kind === 'store');
      taken += ` ${name}`;
      const initial = isStored && initialStore(kernel, whole, access.reference);
      edits.push(
        initial
          ? { ...initial, text: `var ${name}: ${access.reference.type.name}` }
          : insertBefore(code, whole, [`${isStored ? 'var' : 'let'} ${name} = ${place};`]),
      );
      if (isStored) edits.push(insertAfter(code, whole, [`${place} = ${name};`]));
      for (const mention of mentions) {
        done.add(mention);
        edits.push({ ...mention.reference.span, text: name });
      }
      break;
    }
  }
  if (edits.length === 0) refuse(kernel, accesses[0] as Span, NOT_LOCAL);
  return edited(code, edits);
}
