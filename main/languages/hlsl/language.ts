/** HLSL runs as the WGSL that Slang makes of it, so it has that language's rules. */
import type { Language } from '../language.ts';
import { wgsl } from '../wgsl/language.ts';
import { GENERATED_HEADER, mappedSource } from './source-map.ts';

export const hlsl: Language<string> = {
  name: 'hlsl',
  accepts: (code): code is string => wgsl.accepts(code) && code.startsWith(GENERATED_HEADER),
  sourceOf: mappedSource,
  reflect: wgsl.reflect,
  compile: (code, entry) => ({ ...wgsl.compile(code, entry), source: mappedSource(code) }),
  entryPointsReaching: wgsl.entryPointsReaching,
  translator: {
    isInstalled: async () => (await import('./slang.ts')).findSlang() !== undefined,
    translate: async (request) => (await import('./translate.ts')).translate(request),
  },
};
