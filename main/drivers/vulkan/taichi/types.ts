/** Taichi's fields, ndarrays and arguments as types. It packs them with no padding. */
import {
  runtimeArray,
  SCALAR_SIZES,
  scalarType,
  type DataType,
  type Scalar,
  type ScalarType,
  type StructMember,
  type StructType,
} from '../../../../shared/data-type.ts';
import type { KernelResource } from '../../../ir/reflection.ts';
import type { ProgramType } from '../../../trace/program-types.ts';
import type { Argument, NamedField, Ndarray, TreeNode } from './reports.ts';

const COMPONENTS = 'xyzw';
const MASK_BITS = 32;

/** From Taichi's name or NumPy's. */
function scalarNamed(dtype: string): ScalarType | undefined {
  const name = dtype.replace(/^(u|i|f)[a-z]+/, '$1');
  return Object.hasOwn(SCALAR_SIZES, name) ? scalarType(name as Scalar) : undefined;
}

function arrayOf(element: DataType, shape: readonly number[]): DataType {
  return shape.reduceRight<DataType>((inner, count) => {
    const { name, size, align } = inner;
    return {
      kind: 'array',
      name: `array<${name}, ${count}>`,
      element: inner,
      count,
      stride: size,
      size: count * size,
      align,
    };
  }, element);
}

/** A matrix is an array of its rows. */
function tensorOf(element: ScalarType, shape: readonly number[]): DataType {
  const count = shape.at(-1) ?? 0;
  if (count < 2 || count > COMPONENTS.length) return arrayOf(element, shape);
  const { name, size, align } = element;
  return arrayOf(
    { kind: 'vector', name: `vec${count}<${name}>`, element, count, size: count * size, align },
    shape.slice(0, -1),
  );
}

function structOf(name: string, members: readonly StructMember[], size: number): StructType {
  return { kind: 'struct', name, members, size, align: 1 };
}

export function ndarrayType({ dtype, shape, element }: Ndarray): DataType | undefined {
  const scalar = scalarNamed(dtype);
  return scalar && !shape.includes(0) ? arrayOf(tensorOf(scalar, element), shape) : undefined;
}

/** Along each axis that the node divides. */
function cellsOf({ extents }: TreeNode, parent: TreeNode): number[] {
  const outer = new Map(parent.extents);
  return extents.flatMap(([axis, length]) => (outer.get(axis) === length ? [] : length / (outer.get(axis) ?? 1)));
}

export class FieldTree {
  private readonly fields = new Map<number, NamedField>();

  constructor(
    private readonly root: TreeNode,
    fields: readonly NamedField[],
  ) {
    // A struct's member may be a variable too, and the first name is the shortest.
    for (const field of fields.toReversed()) for (const id of field.nodes) if (id !== null) this.fields.set(id, field);
  }

  /** That of its root buffer. */
  type(): DataType {
    return structOf('fields', this.membersOf(this.root), this.root.cellBytes);
  }

  /** Each node that holds a value, by its id. */
  *names(node: TreeNode = this.root): Generator<[number, string]> {
    if (node.kind === 'place') yield [node.id, this.nameOf(node)];
    for (const child of node.children) yield* this.names(child);
  }

  private nameOf({ id, name }: TreeNode): string {
    const field = this.fields.get(id);
    if (!field) return `${/^(?!tmp\d+$)\w+$/.test(name) ? name : 'field'}#${id}`;
    if (field.shape.length === 0) return field.name;
    const index = field.nodes.indexOf(id);
    return `${field.name}.${field.shape.length === 1 && field.nodes.length <= COMPONENTS.length ? COMPONENTS[index] : index}`;
  }

  private membersOf(parent: TreeNode): StructMember[] {
    const children = parent.children.toSorted((a, b) => a.offset - b.offset);
    const members: StructMember[] = [];
    for (let i = 0; i < children.length; i++) {
      const node = children[i] as TreeNode;
      const { offset } = node;
      const scalar = scalarNamed(node.dtype === 'u1' ? `u${8 * node.cellBytes}` : node.dtype);
      const field = this.fields.get(node.id);
      if (node.kind !== 'place') members.push(...this.containerOf(node, parent));
      else if (scalar && field?.nodes.every((id, k) => children[i + k]?.id === id)) {
        members.push({ name: field.name, offset, type: tensorOf(scalar, field.shape) });
        i += field.nodes.length - 1;
      } else if (scalar) members.push({ name: this.nameOf(node), offset, type: scalar });
    }
    return members;
  }

  /** One of a single field takes its name, so that `x[3]` is called that. Indices are in the order of memory. */
  private containerOf(node: TreeNode, parent: TreeNode): StructMember[] {
    const members = this.membersOf(node);
    const [first] = members;
    if (!first || node.cellBytes === 0) return [];
    const owner = /^.*\./.exec(first.name)?.[0];
    const isOneVariable = owner !== undefined && members.every(({ name }) => name.startsWith(owner));
    const inner = isOneVariable ? members.map((each) => ({ ...each, name: each.name.slice(owner.length) })) : members;
    const [name, cell] =
      first.type.size === node.cellBytes
        ? [first.name, first.type]
        : [`${isOneVariable ? owner.slice(0, -1) : `cells#${node.id}`}`, structOf('cell', inner, node.cellBytes)];
    const shape = cellsOf(node, parent);
    const cells = { name, offset: node.offset, type: arrayOf(cell, shape) };
    if (node.kind !== 'bitmasked') return [cells];
    const words = Math.ceil(shape.reduce((a, b) => a * b, 1) / MASK_BITS);
    const mask = arrayOf(scalarType('u32'), [words]);
    return [cells, { name: `${name}.active`, offset: node.offset + cells.type.size, type: mask }];
  }
}

/** What the arguments say of a kernel's variable, by the name that Taichi generates for it. */
export function argumentType({ name, type }: KernelResource, args: readonly Argument[]): ProgramType | undefined {
  if (name === 'args' && type?.kind === 'struct' && type.members.length === args.length) {
    const members = type.members.map((member, i) => ({ ...member, name: (args[i] as Argument).name }));
    return { name, type: { ...type, name: 'arguments', members } };
  }
  const array = args[Number(/^ext_arr_buffer_(\d+)_[a-z]/.exec(name)?.[1])];
  const scalar = scalarNamed(array?.dtype ?? '');
  return array && scalar && { name: array.name, type: runtimeArray(scalar) };
}
