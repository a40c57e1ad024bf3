/** From the way a type is written to the type. */
import type { ExpressionElem, RefIdentElem, TypeRefElem } from 'wesl/core';
import type { DataType, ScalarType } from '../../../../shared/data-type.ts';
import { checkInteger } from './expression.ts';
import { fail, unsupported } from '../../../ir/error.ts';
import { rejectName, type Scope } from './scope.ts';
import type { Span } from '../../../ir/source.ts';
import { isFloat, isStored, type Access, type AddressSpace, type TextureType, type Type } from '../../../ir/types.ts';
import { arrayType, atomicElement, atomicType, BOOL, depthOf, F16, F32, I32, matrixType } from '../typing/types.ts';
import { pointerType, U32, vectorType } from '../typing/types.ts';

/** A name and its template arguments. */
export interface Specifier extends Span {
  readonly name: string;
  readonly args: readonly ExpressionElem[];
}

export function specifierOf(node: RefIdentElem | TypeRefElem): Specifier {
  const { start, end } = node;
  if (node.kind === 'ref') return { name: node.ident.originalName, args: [], start, end };
  return { name: node.name.originalName, args: node.templateParams ?? [], start, end };
}

function expectSpecifier(node: ExpressionElem | undefined, parent: Span, wanted: string): Specifier {
  if (node?.kind === 'parenthesized-expression') return expectSpecifier(node.expression, parent, wanted);
  return node?.kind === 'ref' || node?.kind === 'type' ? specifierOf(node) : fail(node ?? parent, `Expected ${wanted}`);
}

export function checkType(node: ExpressionElem | undefined, scope: Scope, parent: Span): Type {
  const specifier = expectSpecifier(node, parent, 'a type');
  const meaning = scope.lookup(specifier.name);
  if (!meaning) return predeclaredType(specifier, scope) ?? rejectName(specifier.name, specifier);
  if (meaning.kind !== 'type' || specifier.args.length > 0) fail(specifier, `'${specifier.name}' is not a type`);
  return meaning.type;
}

export function checkStoredType(node: ExpressionElem | undefined, scope: Scope, parent: Span): DataType {
  const type = checkType(node, scope, parent);
  return isStored(type) ? type : fail(node ?? parent, `${type.name} cannot be part of another type`);
}

/** Dawn's limits. They also bound every walk over a type. */
const MAX_TYPE_DEPTH = 255;
const MAX_TYPE_BYTES = 2 ** 32;

export function withinLimits<T extends DataType>(type: T, span: Span): T {
  if (depthOf(type) > MAX_TYPE_DEPTH) fail(span, 'This type is nested too deeply');
  if (type.size > MAX_TYPE_BYTES) fail(span, 'This type is larger than 4 GiB');
  return type;
}

const SCALAR_TYPES = new Map([BOOL, I32, U32, F32, F16].map((type) => [type.name, type]));
const SUFFIXES = new Map([
  ['i', I32],
  ['u', U32],
  ['f', F32],
  ['h', F16],
]);

export function predeclaredType(specifier: Specifier, scope: Scope): Type | undefined {
  const { name, args } = specifier;
  const [first, second, third] = args;
  const scalar = (suffix = ''): ScalarType => {
    const type = SUFFIXES.get(suffix) ?? checkType(first, scope, specifier);
    if (name === 'atomic' && type.kind === 'vector') unsupported(specifier, `atomic<${type.name}> (64-bit atomics)`);
    return type.kind === 'scalar' && !atomicElement(type) ? type : fail(specifier, `${name} cannot hold ${type.name}`);
  };

  const vector = /^vec([2-4])([iufh]?)$/.exec(name);
  if (vector) return vectorType(scalar(vector[2]), Number(vector[1]));
  const matrix = /^mat([2-4])x([2-4])([fh]?)$/.exec(name);
  if (matrix) {
    const element = scalar(matrix[3]);
    if (!isFloat(element)) fail(specifier, `${name} cannot hold ${element.name}`);
    return matrixType(element, Number(matrix[1]), Number(matrix[2]));
  }

  switch (name) {
    case 'array': {
      const element = checkStoredType(first, scope, specifier);
      if (element.size === 0) fail(specifier, 'An array cannot hold runtime-sized arrays');
      return withinLimits(arrayType(element, second ? checkInteger(second, scope, 1) : null), specifier);
    }
    case 'atomic': {
      const element = scalar();
      return element === I32 || element === U32
        ? atomicType(element)
        : fail(specifier, `atomic cannot hold ${element.name}`);
    }
    case 'ptr': {
      const space = checkAddressSpace(expectSpecifier(first, specifier, 'an address space'));
      const access = third ? checkAccess(expectSpecifier(third, specifier, 'an access mode')) : defaultAccess(space);
      const target = checkType(second, scope, specifier);
      return target.kind === 'pointer'
        ? fail(specifier, 'Pointers cannot be stored')
        : pointerType(space, target, access);
    }
    case 'sampler':
    case 'sampler_comparison':
      return { kind: 'sampler', name };
    case 'buffer': {
      const bytes = first && checkInteger(first, scope, 1);
      return { kind: 'buffer', name: bytes ? `buffer<${bytes}>` : name, bytes };
    }
    default:
      return SCALAR_TYPES.get(name) ?? textureType(specifier, scalar);
  }
}

const TEXTURE_NAME = /^texture_(?:external|(?:(depth|storage)_)?(multisampled_)?(1d|2d|3d|cube)(_array)?)$/;

function textureType(specifier: Specifier, sampled: () => ScalarType): TextureType | undefined {
  const { name, args } = specifier;
  const match = TEXTURE_NAME.exec(name);
  if (!match) return undefined;
  const [, usage, multisampled, dimension, arrayed] = match;
  const texture = {
    kind: 'texture',
    name,
    dimension: (dimension ?? '2d') as TextureType['dimension'],
    arrayed: arrayed !== undefined,
    multisampled: multisampled !== undefined,
    channel: F32,
    format: null,
    access: 'read',
  } as const;
  if (dimension === undefined) return { ...texture, usage: 'external' };
  if (usage === 'depth') return { ...texture, usage };
  if (usage === 'storage') {
    const format = expectSpecifier(args[0], specifier, 'a texel format').name;
    const mode = expectSpecifier(args[1], specifier, 'an access mode');
    const channel = format.endsWith('uint') ? U32 : format.endsWith('sint') ? I32 : F32;
    return { ...texture, usage, name: `${name}<${format}, ${mode.name}>`, channel, format, access: checkAccess(mode) };
  }
  const channel = sampled();
  return { ...texture, usage: 'sampled', name: `${name}<${channel.name}>`, channel };
}

const ADDRESS_SPACES = ['function', 'private', 'workgroup', 'uniform', 'storage', 'immediate'] as const;

export function checkAddressSpace(node: Span & { name: string }): AddressSpace {
  return ADDRESS_SPACES.find((space) => space === node.name) ?? fail(node, `'${node.name}' is not an address space`);
}

export function checkAccess(node: Span & { name: string }): Access {
  if (node.name === 'read' || node.name === 'write') return node.name;
  return node.name === 'read_write' ? 'read-write' : fail(node, `'${node.name}' is not an access mode`);
}

export function defaultAccess(space: AddressSpace): Access {
  return space === 'function' || space === 'private' || space === 'workgroup' ? 'read-write' : 'read';
}
