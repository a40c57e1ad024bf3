/** A binary is proven, and its source is applied. Macros, `#if` and shadowed names can set the two apart. */
import type { ShaderCode } from '../../languages/language.ts';
import { languageOf } from '../../languages/languages.ts';
import { CannotRewrite } from '../../languages/rewriter.ts';
import { KernelFault } from '../../simulator/launch-run.ts';
import { computeSame } from './outputs.ts';
import type { Workbench } from './workbench.ts';

export type Recompile = (source: string) => ShaderCode | null;

/** Judges only where the source gave the same as its binary before, which it may not without the program's `-D` and `-I`. */
export function requireSameSource(bench: Workbench, original: ShaderCode, recompile: Recompile): void {
  const agrees = (code: ShaderCode): boolean => {
    const source = languageOf(code).sourceOf(code);
    const again = source.isListing ? null : recompile(source.code);
    try {
      return !!again && computeSame(bench.trialOf(bench.compile(code)), bench.trialOf(bench.compile(again)));
    } catch (error) {
      if (error instanceof KernelFault || error instanceof CannotRewrite) return false;
      throw error;
    }
  };
  if (!agrees(bench.code) && agrees(original))
    throw new CannotRewrite(
      'the change works in the binary, but written into the source it would not compile to the same',
    );
}
