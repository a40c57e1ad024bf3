/** What the rest of Kernelscope asks of a shading language. */
import type { ScalarType } from '../../shared/data-type.ts';
import type { ScalarValue } from '../ir/scalars.ts';
import type { KernelInterface } from '../ir/reflection.ts';
import type { Kernel } from '../ir/ir.ts';
import type { Source, Span } from '../ir/source.ts';
import type { Rewriter } from './rewriter.ts';
import type { Translator } from './translation.ts';

/** A module as the program gave it to its API. */
export type ShaderCode = string | Uint8Array;

export interface Entry {
  /** Null for the module's only compute entry point. */
  readonly entryPoint: string | null;
  /** Overrides or specialization constants, by name or by id. */
  readonly overrides: Readonly<Record<string, number>>;
}

/** An override or a specialization constant. */
export interface PipelineConstant {
  readonly type: ScalarType;
  /** Its default, unless the entry gives another. */
  readonly value: ScalarValue;
  /** Its name and its value in `Entry.overrides`. */
  readonly key: string;
  store(value: ScalarValue): number;
}

export interface Language<Code extends ShaderCode = ShaderCode> {
  /** In lower case, as a file's extension. */
  readonly name: string;
  accepts(code: ShaderCode): code is Code;
  /** The text that users read and that spans point into, with its source map. Never throws. */
  sourceOf(code: Code): Source;
  /** @throws ShaderError */
  reflect(code: Code, entry: Entry): KernelInterface;
  /** The kernel has the language's rules. @throws UnsupportedError for what the IR cannot express, else ShaderError. */
  compile(code: Code, entry: Entry): Kernel;
  /** The compute entry points that may run this place of its source. None that does is left out. */
  entryPointsReaching(code: Code, span: Span): string[];
  /** For a language whose `print` not every driver takes. */
  withoutPrints?(code: Code): Code;
  constantNames?(code: Code): string[];
  constantNamed?(code: Code, entry: Entry, name: string): PipelineConstant | undefined;
  /** Absent where a change to the code that runs is of no use to its author. */
  loadRewriter?(): Promise<Rewriter<Code>>;
  /** For a language that no driver takes. */
  readonly translator?: Translator;
}
