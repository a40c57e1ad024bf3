/** How the source that a module carries spells what an access touches, and a variable that can stand for it. */
import { locate, type Span } from '../../../ir/source.ts';
import { WGSL_TERMS } from '../../../ir/terms.ts';
import { unusedName } from '../../text-edits.ts';
import { operand, type Instruction } from '../binary/instruction.ts';
import type { Reading } from '../reading.ts';
import { pathOf, refuseAt, usersOf } from './code.ts';
import { closing, macrosNaming, namesIn, quoted, withoutComments } from './statement-text.ts';

export interface PlaceText extends Span {
  readonly text: string;
  /** What is between each pair of square brackets. */
  readonly indices: readonly Span[];
}

/** The type that each index of a pointer's path leads into. */
export function typesAlong({ module }: Reading, pointer: number): Instruction[] {
  const { root, indices } = pathOf(module, pointer);
  let type = module.pointeeOf(root.result);
  return indices.flatMap((index) => {
    const outer = type;
    const member = outer?.op === 'TypeStruct' ? module.definition(index).operands[0] : 0;
    type = module.definitions.get(outer?.operands[member ?? 0] ?? 0);
    return outer ?? [];
  });
}

/** That of a scalar or a vector that it loads or stores. Others have a layout, which a local may not have. */
export function heldType(reading: Reading, access: Instruction, span: Span): Instruction {
  const { module } = reading;
  const type = module.pointeeOf(operand(access, 0));
  const scalar = type?.op === 'TypeVector' ? module.earlier(type, 0) : type;
  if (!type || (scalar?.op !== 'TypeInt' && scalar?.op !== 'TypeFloat'))
    refuseAt(reading, span, 'is not a scalar or a vector');
  const bits = operand(scalar, 0);
  if (bits < 32 && !module.needs.has(`${scalar.op.slice('Type'.length)}${bits}`))
    refuseAt(reading, span, 'is of a short type that the module may only load and store');
  return type;
}

export function typeText({ typeNames }: Reading, type: Instruction): string {
  return typeNames.around(type, String)[0];
}

/** For a variable that holds what an access touches. `taken` has the names that were given out before. */
export function nameFor(reading: Reading, access: Instruction, ending: string, taken = ''): string {
  const { module, names, text } = reading;
  const { start, end } = text.spanOf(access) as Span;
  const written = reading.hasSource ? /^[\w.]*/.exec(text.source.code.slice(start, end))?.[0] : undefined;
  const variable = written?.split('.').at(-1) ?? names.of(pathOf(module, operand(access, 0)).root.result);
  const stem = variable.split('_').slice(0, 3).join(' ');
  return unusedName(`${text.source.code} ${taken}`, `${stem} ${ending}`);
}

export function placeText(reading: Reading, access: Instruction): PlaceText {
  const { module, names, text, dialect } = reading;
  const { code } = text.source;
  const [mention, pointer] = [text.spanOf(access) as Span, operand(access, 0)];
  if (dialect.terms === WGSL_TERMS) refuseAt(reading, mention, 'is in WGSL that a compiler has turned into SPIR-V');
  const bare = withoutComments(code);
  const indices: Span[] = [];
  let end = mention.start;
  while (end < mention.end && /[\w.[]/.test(bare.charAt(end))) {
    const next = bare[end] === '[' ? closing(bare, end) : end + 1;
    if (bare[end] === '[') indices.push({ start: end + 1, end: next - 1 });
    end = next;
  }
  // A swizzle is taken of the whole vector, once that is loaded.
  const [, last = ''] = /\.(\w+)$/.exec(bare.slice(mention.start, end)) ?? [];
  const [outer, index] = [typesAlong(reading, pointer).at(-1), pathOf(module, pointer).indices.at(-1) ?? 0];
  const isMember =
    outer?.op === 'TypeStruct' && names.givenToMember(outer.result, operand(module.definition(index), 0)) === last;
  const isComponent = outer?.op === 'TypeVector' && last.length === 1;
  const isSwizzle = last !== '' && !isMember && !isComponent;
  const isPlain =
    end === mention.end &&
    mention !== text.statement({ kind: 'run', at: access }) &&
    locate(text.source, end).line === locate(text.source, mention.start).line &&
    (!isSwizzle || (/^[xyzwrgba]+$/.test(last) && module.pointeeOf(pointer)?.op === 'TypeVector'));
  if (!isPlain) refuseAt(reading, mention, 'is not written as a plain access');
  // Accesses are matched with a line's mentions in turn, so a hidden one would take another's place.
  const onLine = namesIn(quoted(code, text.statement({ kind: 'run', at: access })));
  const macro = macrosNaming(code, namesIn(quoted(code, mention))[0] ?? '').find((name) => onLine.includes(name));
  if (macro) refuseAt(reading, mention, `shares its line with the macro ${macro}, which hides another access`);
  const span = { start: mention.start, end: isSwizzle ? end - last.length - 1 : end };
  return { ...span, text: quoted(code, span), indices };
}

/** For a load that is to change. An optimizer may have let it serve other mentions too, which would stay as they are. */
export function soleMention(reading: Reading, load: Instruction): PlaceText {
  const place = placeText(reading, load);
  const isUsedElsewhere = usersOf(reading.module, load).some(({ from }) => from?.line !== load.from?.line);
  const rest = withoutComments(reading.text.source.code).slice(place.end);
  const isShared = usersOf(reading.module, load).length > 1 || isUsedElsewhere;
  if (isShared && rest.includes(place.text)) refuseAt(reading, place, 'may have been merged with a later mention');
  return place;
}
