/**
 * The typed form of one kernel, which the analyses and the cpu and cuda backends read.
 *
 * Nothing is implicit: memory is touched only by `load`, `store`, `atomic` and builtins that take a pointer or a texture, and every
 * conversion and splat is a node. Constants and overrides are folded, so no type is abstract. Operands are evaluated in
 * the order that `childrenOf` in walk.ts gives them.
 *
 * Names come from the shader and may repeat. Generated code should use `id`, which is unique within the kernel.
 */
import type { BinaryOperator, UnaryOperator } from './primitives.ts';
import type { Rules } from './rules.ts';
import type { BuiltinName } from './builtins.ts';
import type { Source, Span } from './source.ts';
import type { Access, AddressSpace, Member, Type } from './types.ts';
import type { Value } from './values.ts';

export interface Kernel {
  readonly source: Source;
  readonly rules: Rules;
  /** It has no parameters: each of the source's is a `let` of an `input`, at the top of the body. */
  readonly entryPoint: KernelFunction;
  /** All that the entry point reaches, callees before callers, so the entry point is last. */
  readonly functions: readonly KernelFunction[];
  /** The module-scope variables that the entry point statically uses, in source order. */
  readonly globals: readonly Variable[];
  readonly workgroupSize: readonly [number, number, number];
  /** Null leaves it to the device. */
  readonly subgroupSize: number | null;
}

export interface KernelFunction {
  readonly id: number;
  readonly name: string;
  readonly parameters: readonly NamedValue[];
  /** `VOID` when it returns nothing. */
  readonly returnType: Type;
  readonly body: readonly Statement[];
  readonly span: Span;
}

/** The group whose bindings are the buffers that device addresses may lead to. */
export const ADDRESS_GROUP = -1;

/** A `var`, at module or function scope. */
export interface Variable {
  readonly id: number;
  readonly name: string;
  readonly type: Type;
  readonly space: AddressSpace;
  readonly access: Access;
  /** Several variables may have one. The lowering gives each element of an array of descriptors its own. */
  readonly slot: { readonly group: number; readonly binding: number; readonly element?: number } | null;
  /** Only for an array of descriptors, each of `type`. Null if the launch decides how many. */
  readonly count?: number | null;
  /** In workgroup memory, all such variables start at the same byte. */
  readonly isOverlaid?: true;
  /** The source does not have it, so a debugger shows it only as the value of a parameter that points to it. */
  readonly isTemporary?: true;
  /** A constant at module scope, and zero in workgroup memory. Without one, the host provides it or the rules decide. */
  readonly initializer: Expression | null;
  /** Of its name. */
  readonly span: Span;
}

/** A `let` or a parameter. It may be used wherever it has surely been set, even past the end of its block. */
export interface NamedValue {
  readonly id: number;
  /** Null for a temporary that the source does not have. */
  readonly name: string | null;
  readonly type: Type;
  readonly span: Span;
}

interface Typed {
  readonly type: Type;
  readonly span: Span;
}

/** A place in memory. `type` is the type stored there. */
export type Reference = Typed & {
  readonly space: AddressSpace;
  readonly access: Access;
  /** A release and an acquire can hand it from one workgroup to another. */
  readonly isCoherent?: boolean;
} & Readonly<
    /** `element` is the index into an array of descriptors. */
    | { kind: 'variable'; variable: Variable; element?: Expression }
    /** What a device address, a `u64`, points to. */
    | { kind: 'addressed'; address: Expression }
    /** A part of the untyped buffer that a pointer leads to, in bytes. Without a size, it goes on to the buffer's end. */
    | { kind: 'view'; buffer: Expression; offset: Expression; size: Expression | null }
    /** `*&x` is simplified, so the pointer is always a `let` or a parameter. */
    | { kind: 'dereference'; pointer: Expression }
    | { kind: 'member-reference'; base: Reference; member: Member }
    /** An array's element, a matrix's column or a vector's component. The index may be out of bounds. */
    | { kind: 'index-reference'; base: Reference; index: Expression }
  >;

export interface Constant extends Typed {
  readonly kind: 'constant';
  readonly value: Value;
  readonly usesOverride: boolean;
}

export type BuiltinInput =
  | 'local_invocation_id'
  | 'local_invocation_index'
  | 'global_invocation_id'
  | 'global_invocation_index'
  | 'workgroup_id'
  | 'workgroup_index'
  | 'num_workgroups'
  | 'subgroup_invocation_id'
  | 'subgroup_size'
  | 'subgroup_id'
  | 'num_subgroups';

export type Combiner = '+' | '-' | '*' | 'min' | 'max' | '&' | '|' | '^';
/** How an atomic that reads and writes makes the new value. `compare` takes the expected value and then the new one. */
export type Update = Combiner | 'exchange' | 'compare';

/** The spaces that threads share and can write. */
export type SharedSpace = 'storage' | 'workgroup' | 'texture';
/** From the narrowest. */
export const THREAD_SCOPES = ['subgroup', 'workgroup', 'device'] as const;
export type ThreadScope = (typeof THREAD_SCOPES)[number];

export interface Ordering {
  /** The threads to which its order applies. */
  readonly scope: ThreadScope;
  /** The spaces whose earlier accesses it hands over, and those whose later accesses see what was handed over. */
  readonly releases: readonly SharedSpace[];
  readonly acquires: readonly SharedSpace[];
}

export interface BarrierSemantics extends Ordering {
  /** As its language spells it. */
  readonly name: string;
  /** The threads that wait for each other there. Null for a fence, which only orders memory. */
  readonly waitsFor: Exclude<ThreadScope, 'device'> | null;
}

/** One that makes a workgroup wait, and orders one space among its threads. */
export function workgroupBarrier(name: string, space: SharedSpace): BarrierSemantics {
  return { name, waitsFor: 'workgroup', scope: 'workgroup', releases: [space], acquires: [space] };
}

type Computed = Readonly<
  | { kind: 'value'; value: NamedValue }
  | { kind: 'input'; input: BuiltinInput }
  | { kind: 'load'; reference: Reference }
  | { kind: 'address'; reference: Reference }
  /**
   * On any scalar in shared memory, which it reads with the sign of its arguments. An update gives the old value, and
   * `compare` also whether it matched. Without an ordering, it is relaxed and for the whole device.
   */
  | {
      kind: 'atomic';
      operation: 'load' | 'store' | Update;
      reference: Reference;
      args: readonly Expression[];
      ordering?: Ordering;
    }
  | { kind: 'barrier'; semantics: BarrierSemantics }
  /** Of scalars and vectors. The format is printf's; without one, each is shown as a debugger would show it. */
  | { kind: 'print'; format: string | null; args: readonly Expression[] }
  | { kind: 'unary'; operator: UnaryOperator; operand: Expression }
  /** Always component by component, on operands of one shape: scalars, vectors or matrices. */
  | { kind: 'binary'; operator: BinaryOperator; left: Expression; right: Expression }
  /** Short-circuits. */
  | { kind: 'logical'; operator: '&&' | '||'; left: Expression; right: Expression }
  /** Matrix by vector, vector by matrix, or matrix by matrix. */
  | { kind: 'matrix-product'; left: Expression; right: Expression }
  /** To another scalar type, in the same shape. */
  | { kind: 'convert'; operand: Expression }
  /** To another type of the same size. The types may also be equal. */
  | { kind: 'bitcast'; operand: Expression }
  /** One scalar in every component of a vector or a matrix. */
  | { kind: 'splat'; operand: Expression }
  /** One part for each column, element or member. A vector's parts are scalars and shorter vectors, end to end. */
  | { kind: 'construct'; parts: readonly Expression[] }
  | { kind: 'member'; base: Expression; member: Member }
  /** Also `.x` of a vector. The index may be out of bounds. */
  | { kind: 'index'; base: Expression; index: Expression }
  /** Two to four components. */
  | { kind: 'swizzle'; base: Expression; components: readonly number[] }
  | { kind: 'call'; callee: KernelFunction; args: readonly Expression[] }
  /** The arguments of a component-wise builtin all have the result's shape. */
  | { kind: 'builtin'; name: BuiltinName; args: readonly Expression[] }
>;

export type Expression = Constant | (Typed & Computed);

export interface SwitchCase {
  readonly values: readonly (number | bigint)[];
  readonly isDefault: boolean;
  readonly body: readonly Statement[];
  readonly span: Span;
}

/**
 * One statement of the source may become several with the same span. `a[f()] += 1` is a `let` for the index and a `store`
 * of a `load`; `v.xy = e` is a `let` and a `store` for each component.
 */
export type Statement = { readonly span: Span } & Readonly<
  /** With a label, a `break` can leave it. */
  | { kind: 'block'; label?: number; body: readonly Statement[] }
  | { kind: 'let'; value: NamedValue; initializer: Expression }
  /** Initializes the variable afresh each time it runs. */
  | { kind: 'var'; variable: Variable }
  | { kind: 'store'; reference: Reference; value: Expression }
  /** A call statement or `_ = expression`. */
  | { kind: 'evaluate'; expression: Expression }
  | { kind: 'if'; condition: Expression; accept: readonly Statement[]; reject: readonly Statement[] }
  /** No case falls through, and exactly one is the default. */
  | { kind: 'switch'; label: number; selector: Expression; cases: readonly SwitchCase[] }
  /**
   * `loop`, `while` and `for`. Each iteration tests `condition`, runs `body`, runs `continuing` (also after a `continue`)
   * and tests `breakIf`. The last two can see what `body` declares.
   */
  | {
      kind: 'loop';
      label: number;
      condition: Expression | null;
      body: readonly Statement[];
      continuing: readonly Statement[];
      breakIf: Expression | null;
    }
  /** Leaves the block, loop or switch around it that has this label. */
  | { kind: 'break'; label: number }
  | { kind: 'continue'; label: number }
  | { kind: 'return'; value: Expression | null }
>;
