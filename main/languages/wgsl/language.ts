import { compileKernel } from '../../wgsl/compile.ts';
import { reflectKernel } from '../../wgsl/reflect.ts';
import { indexSource } from '../../wgsl/source.ts';
import type { Language } from '../language.ts';

export const wgsl: Language<string> = {
  name: 'wgsl',
  accepts: (code) => typeof code === 'string',
  sourceOf: indexSource,
  reflect: (code, { entryPoint, overrides }) => reflectKernel(code, entryPoint ?? undefined, overrides),
  compile: (code, { entryPoint, overrides }) => compileKernel(code, entryPoint ?? undefined, overrides),
};
