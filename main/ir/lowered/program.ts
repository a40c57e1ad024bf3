/**
 * A kernel with its calls inlined and its vectors split into scalars, from which the cpu and cuda backends generate code.
 * Generated code is built from the numbers and the fixed words here, never from a `name`, so no text of the shader's can
 * reach it.
 */
import type { DataType } from '../../../shared/data-type.ts';
import type { Primitive } from '../primitives.ts';
import type { AnyScalar, ScalarValue } from '../scalars.ts';
import type { BarrierSemantics, Combiner, Kernel, Ordering, SharedSpace, Update, Variable } from '../ir.ts';
import type { Span } from '../source.ts';
import type { TextureType, Type } from '../types.ts';
import { encode, type Value } from '../values.ts';

export interface Register {
  readonly id: number;
  readonly scalar: AnyScalar;
}

export interface Literal {
  readonly value: ScalarValue;
  readonly scalar: AnyScalar;
}

export type Atom = Register | Literal;
/** A value without arrays: a composite lists its components, columns or members. */
export type Tree = Atom | readonly Tree[];

/** `local` is a thread's own, for values that hold an array. */
export type MemorySpace = 'storage' | 'uniform' | 'immediate' | 'workgroup' | 'local' | 'constant' | 'texture';

export interface Memory {
  /** Its index in `Program.memories`. */
  readonly id: number;
  readonly space: MemorySpace;
  readonly type: Type;
  /** Null for a temporary or a constant. */
  readonly variable: Variable | null;
  /** A constant's. */
  readonly value: Value | null;
}

export interface Index {
  /** Of 32 bits. */
  readonly value: Atom;
  readonly stride: number;
  /** Null for the runtime-sized array, of which a memory has at most one. */
  readonly count: number | null;
}

/** The bytes at `offset` plus each index times its stride. An index out of bounds makes it no place at all. */
export interface Address {
  readonly offset: number;
  readonly indices: readonly Index[];
}

export interface MemoryPlace extends Address {
  readonly memory: Memory;
  readonly type: DataType;
  /** For a component whose access may touch all of its vector. */
  readonly vector: (Address & { readonly bytes: number }) | null;
  readonly isCoherent?: boolean;
  /** While it is being lowered, in an array of descriptors. `memory` then only stands for the elements. */
  readonly choice?: { readonly index: Atom; readonly elements: ReadonlyMap<number, Memory> };
  /**
   * While it is being lowered, in a view of an untyped buffer of `bytes`. It counts from `start`, and its runtime-sized
   * array has this `length`. Unless the view `fits`, it is no place at all.
   */
  readonly view?: { readonly start: Atom; readonly bytes: Atom; readonly length: Atom; readonly fits: Atom };
  /**
   * It counts from this device address, which may lead into any of `reach`, and its runtime-sized array has no bound but
   * that buffer's end. The instruction's site is the first of a run: one for each of those, and one for none.
   */
  readonly from?: { readonly address: Atom; readonly reach: readonly Memory[] };
}

/** One place in the inlined code where memory is touched, or an index may be out of bounds. */
export interface AccessSite {
  /** Its index in `Program.sites`, which is in the order of the code. */
  readonly id: number;
  /** `update` is an atomic that reads and writes. */
  readonly kind: 'load' | 'store' | 'update';
  readonly isAtomic: boolean;
  /** An atomic's, unless it is relaxed and for the whole device. */
  readonly ordering?: Ordering;
  readonly isCoherent?: boolean;
  /** Null for a vector or a matrix in registers, and for an index or an address that leads to no resource. */
  readonly memory: Memory | null;
  /** The variable's, for messages. */
  readonly name: string;
  readonly bytes: number;
  /** Of all that it may touch, which for a component can be its whole vector. */
  readonly cellBytes: number;
  readonly span: Span;
  /** The calls that lead here, outermost first. */
  readonly callers: readonly Span[];
  /** The innermost loop around it. */
  readonly loop: number | null;
}

export interface Barrier extends BarrierSemantics {
  /** The spaces in which it orders the accesses of the threads that wait, with the help of fences beside it. */
  readonly orders: readonly SharedSpace[];
  readonly span: Span;
  /** It is one of the two inside `workgroupUniformLoad`. */
  readonly isImplicit: boolean;
  /** How many sites come before it. */
  readonly sitesBefore: number;
}

/** Among the active threads of a subgroup. `shuffle` takes a lane after its values. A `cluster` is a run of so many lanes. */
export type LaneOperation =
  | { readonly kind: 'reduce' | 'inclusive' | 'exclusive'; readonly combine: Combiner; readonly cluster?: number }
  | { readonly kind: 'shuffle' | 'first' | 'ballot' };

/**
 * A read through a sampler. Its operands are three coordinates and the layer; then two gradients of three, or else the
 * level and the reference for a comparison. `base` reads level 0, and `clamped` also keeps half a texel from the edge.
 */
export interface Sampling {
  readonly sampler: Memory;
  readonly dimension: TextureType['dimension'];
  readonly isArrayed: boolean;
  readonly mode: 'level' | 'gradient' | 'base' | 'clamped' | 'gather';
  readonly compares: boolean;
  /** Of a gather. */
  readonly component: number;
  /** In texels. */
  readonly offset: readonly number[];
}

/** `seat` is a thread's place among its workgroup's subgroups, which GPUs make its index though no language says so. */
export type Input =
  'seat' | 'local_invocation_id' | 'local_invocation_index' | 'workgroup_id' | 'num_workgroups' | 'subgroup_size';

/** A name that a debugger can show. */
export interface Scope {
  readonly name: string;
  readonly type: Type;
  /** A pointer is the name of the variable that it points into. */
  readonly value: Tree | MemoryPlace | string;
  readonly outer: Scope | null;
}

export type Instruction = Readonly<
  | { op: 'set'; target: Register; primitive: Primitive; args: readonly Atom[]; span: Span }
  | { op: 'input'; target: Register; input: Input; axis: number }
  /** Of the runtime-sized array. */
  | { op: 'length'; target: Register; memory: Memory }
  /** A scalar or a vector. Out of bounds, a load gives zero and a store does nothing. */
  | { op: 'load'; targets: readonly Register[]; place: MemoryPlace; site: AccessSite }
  | { op: 'store'; args: readonly Atom[]; place: MemoryPlace; site: AccessSite }
  /** Gives the old value. */
  | {
      op: 'update';
      target: Register;
      update: Update;
      args: readonly Atom[];
      place: MemoryPlace;
      site: AccessSite;
    }
  | { op: 'zero'; memory: Memory }
  /** A thread's variable starts afresh, with no value. */
  | { op: 'undefine'; variable: Variable; held: Tree | Memory }
  /**
   * An index into registers, descriptors or a view was out of bounds, or else a view itself, whose `index` and `count`
   * are then in bytes. The targets become zero.
   */
  | { op: 'stray'; targets: readonly Register[]; index: Atom; count: Atom | number; site: AccessSite; isOfView?: true }
  | { op: 'barrier'; barrier: Barrier }
  /** `args` are the scalars of values of these types, end to end. Only the cpu backend prints. */
  | { op: 'print'; format: string | null; types: readonly DataType[]; args: readonly Atom[]; span: Span; depth: number }
  | { op: 'lanes'; targets: readonly Register[]; operation: LaneOperation; args: readonly Atom[] }
  /** The arguments are x, y, z or the layer, and the level; then a texel to store. */
  | { op: 'texel'; targets: readonly Register[]; args: readonly Atom[]; site: AccessSite; sampling?: Sampling }
  /** Width, height, depth or layers, and levels. */
  | { op: 'texture-size'; targets: readonly Register[]; memory: Memory; level: Atom }
  | { op: 'if'; condition: Atom; accept: readonly Instruction[]; reject: readonly Instruction[] }
  /** Repeats until a `break` leaves a block around it. */
  | { op: 'loop'; id: number; body: readonly Instruction[] }
  | { op: 'block'; label: number; body: readonly Instruction[] }
  | { op: 'break'; label: number }
  /** A statement of the source is about to run. `depth` counts calls. */
  | { op: 'step'; span: Span; scope: Scope | null; depth: number }
>;

export interface Program {
  readonly kernel: Kernel;
  readonly body: readonly Instruction[];
  readonly registers: readonly Register[];
  readonly memories: readonly Memory[];
  readonly sites: readonly AccessSite[];
  /** Those at which threads wait. */
  readonly barriers: readonly Barrier[];
  /** The others. */
  readonly fences: readonly Barrier[];
  /** By id. */
  readonly loops: readonly Span[];
  /** It has subgroup operations or inputs. */
  readonly usesSubgroups: boolean;
  /** It follows device addresses. */
  readonly usesAddresses: boolean;
}

export function isAtom(tree: Tree): tree is Atom {
  return 'scalar' in tree;
}

export function atomsOf(tree: Tree): Atom[] {
  return isAtom(tree) ? [tree] : tree.flatMap(atomsOf);
}

/** The registers that a load or an update fills. */
export function targetsOf(transfer: {
  readonly op: string;
  target?: Register;
  targets?: readonly Register[];
}): readonly Register[] {
  return transfer.targets ?? (transfer.target ? [transfer.target] : []);
}

export function bodiesOf(instruction: Instruction): (readonly Instruction[])[] {
  if (instruction.op === 'if') return [instruction.accept, instruction.reject];
  return 'body' in instruction ? [instruction.body] : [];
}

/** In the order of the code, each before those that it holds. */
export function* everyInstruction(body: readonly Instruction[]): Generator<Instruction> {
  for (const instruction of body) {
    yield instruction;
    for (const inner of bodiesOf(instruction)) yield* everyInstruction(inner);
  }
}

export function isShared(space: MemorySpace): space is SharedSpace {
  return space === 'storage' || space === 'workgroup' || space === 'texture';
}

export function zeroedWorkgroupMemories({ memories, kernel }: Program): Memory[] {
  const areAll = kernel.rules.zeroed.includes('workgroup');
  return memories.filter(({ space, variable }) => space === 'workgroup' && (areAll || !!variable?.initializer));
}

/** More than one for an access through a device address. */
export function sitesOf({ sites }: Program, instruction: Instruction): readonly AccessSite[] {
  if (!('site' in instruction)) return [];
  const { id } = instruction.site;
  const from = 'place' in instruction ? instruction.place.from : undefined;
  return sites.slice(id, id + 1 + (from?.reach.length ?? 0));
}

const constants = new WeakMap<Memory, Uint8Array>();

export function constantBytes(memory: Memory): Uint8Array {
  const bytes = constants.get(memory) ?? encode(memory.value ?? [], memory.type as DataType);
  constants.set(memory, bytes);
  return bytes;
}
