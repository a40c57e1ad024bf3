// The only place that names a language's folder.
export { hlsl } from './hlsl/language.ts';
export { spirv } from './spirv/language.ts';
export { wgsl } from './wgsl/language.ts';
