import { compileKernel } from './compile.ts';
import { constantNamed, constantNames } from './constants.ts';
import { reflectKernel } from './reflect.ts';
import { withoutPrints } from './rewrite/prints.ts';
import { indexSource } from '../../ir/source.ts';
import type { Language } from '../language.ts';
import { entryPointsReaching } from './syntax/entry-points.ts';

export const wgsl: Language<string> = {
  name: 'wgsl',
  accepts: (code) => typeof code === 'string',
  sourceOf: indexSource,
  reflect: (code, { entryPoint, overrides }) => reflectKernel(code, entryPoint ?? undefined, overrides),
  compile: (code, { entryPoint, overrides }) => compileKernel(code, entryPoint ?? undefined, overrides),
  entryPointsReaching,
  withoutPrints,
  constantNames,
  constantNamed,
  loadRewriter: async () => (await import('./rewrite/rewriter.ts')).rewriter,
};
