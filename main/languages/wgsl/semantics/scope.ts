import { fail, unsupported } from '../../../ir/error.ts';
import type { Constant, KernelFunction, NamedValue, Variable } from '../../../ir/ir.ts';
import type { Span } from '../../../ir/source.ts';
import type { Type } from '../../../ir/types.ts';

/** What a declared name stands for. */
export type Meaning =
  | { readonly kind: 'type'; readonly type: Type }
  | { readonly kind: 'constant'; readonly constant: Constant }
  | { readonly kind: 'variable'; readonly variable: Variable }
  | { readonly kind: 'value'; readonly value: NamedValue }
  | { readonly kind: 'function'; readonly callee: KernelFunction };

export interface Scope {
  readonly code: string;
  /** Undefined for a name that the shader does not declare, which may still be predeclared. */
  lookup(name: string): Meaning | undefined;
  nextId(): number;
}

export class LocalScope implements Scope {
  readonly code: string;
  private readonly parent: Scope;
  private readonly names = new Map<string, Meaning>();

  constructor(parent: Scope) {
    this.parent = parent;
    this.code = parent.code;
  }

  declare(name: string, meaning: Meaning, span: Span): void {
    if (this.names.has(name)) fail(span, `'${name}' is declared twice`);
    this.names.set(name, meaning);
  }

  lookup(name: string): Meaning | undefined {
    return this.names.get(name) ?? this.parent.lookup(name);
  }

  nextId(): number {
    return this.parent.nextId();
  }
}

const UNSUPPORTED_NAMES: readonly (readonly [RegExp, string])[] = [
  [/^subgroup(Matrix|_matrix_)/, 'subgroup matrices'],
  [/^atomicStore(Min|Max)$/, '64-bit atomics'],
  [
    /^(texel_buffer|binding_array|input_attachment|inputAttachmentLoad|[gs]etResource|hasResource|[iu]8)$/,
    'a Dawn extension',
  ],
];

/** For a name that is neither declared nor among the predeclared ones that the checker knows. */
export function rejectName(name: string, span: Span): never {
  const feature = UNSUPPORTED_NAMES.find(([pattern]) => pattern.test(name))?.[1];
  return feature ? unsupported(span, `${name} (${feature})`) : fail(span, `'${name}' is not declared`);
}
