/** The builtins of the `buffer_view` language feature. */
import { fail } from '../../../ir/error.ts';
import type { Expression } from '../../../ir/ir.ts';
import type { Span } from '../../../ir/source.ts';
import { isInteger, isStored, runtimeArrayOf, type Type } from '../../../ir/types.ts';
import { U32 } from '../typing/types.ts';
import * as build from './build.ts';

/** How many integers each takes after the buffer. */
export const BUFFER_BUILTINS: ReadonlyMap<string, number> = new Map([
  ['bufferLength', 0],
  ['bufferView', 1],
  ['bufferArrayView', 2],
]);

export function checkBufferCall(name: string, args: readonly Expression[], viewed: () => Type, span: Span): Expression {
  const [buffer, ...numbers] = args;
  const fits = numbers.length === BUFFER_BUILTINS.get(name) && numbers.every(({ type }) => isInteger(type));
  if (buffer?.type.kind !== 'pointer' || buffer.type.target.kind !== 'buffer' || !fits)
    fail(span, `'${name}' does not take (${args.map(({ type }) => type.name).join(', ')})`);
  const [offset, size = null] = numbers.map((number) =>
    number.type.name === 'AbstractInt' ? build.coerce(number, U32) : number,
  );
  if (!offset) return { kind: 'builtin', name: 'bufferLength', args, type: U32, span };
  const type = viewed();
  if (!isStored(type) || (size && !runtimeArrayOf(type))) fail(span, `${name} cannot give ${type.name}`);
  return build.view(buffer, type, offset, size, span);
}
