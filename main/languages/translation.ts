/** A pipeline test's shader in a language that no driver takes, compiled to one that does. */

export interface TranslationRequest {
  /** The whole file, whose lines the source map gives, and the shader in it with the rest blanked. */
  readonly text: string;
  readonly source: string;
  readonly macros: readonly Macro[];
  readonly hasHalves: boolean;
  readonly entry: string;
  readonly entryLine: number | null;
}

export interface Macro {
  /** With its parameters, if it has any. */
  readonly name: string;
  readonly value: string;
  readonly line: number;
}

/** One scalar of an element, at its offset in the test's data and in the translated kernel's buffer. */
export interface Leaf {
  /** Such as `uint32`. */
  readonly scalar: string;
  readonly size: number;
  readonly host: number;
  readonly device: number;
}

export interface TranslatedResource {
  readonly name: string;
  readonly line: number | null;
  /** Its `register(…)`, if it has one. */
  readonly register: { readonly letter: string; readonly index: number; readonly space: number } | null;
  readonly isConstant: boolean;
  /** Null for raw bytes. */
  readonly element: {
    readonly name: string;
    readonly leaves: readonly Leaf[];
    readonly size: number;
    readonly deviceStride: number;
  } | null;
}

export interface Translation {
  readonly code: string;
  readonly entry: string;
  /** By their binding in `code`, all in group 0. Null for one that is not a buffer that the kernel uses. */
  readonly resources: readonly (TranslatedResource | null)[];
  readonly subgroupSize: number | null;
  /** Whether the source map could be made. */
  readonly hasLines: boolean;
}

export interface Translator {
  isInstalled(): Promise<boolean>;
  /** @throws TestError */
  translate(request: TranslationRequest): Promise<Translation>;
}
