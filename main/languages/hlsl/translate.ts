/** Compiles a test's HLSL, and says where each buffer's values lie on both sides. */
import type { DataType } from '../../../shared/data-type.ts';
import { TestError, unsupported } from '../test-error.ts';
import { orShaderError, ShaderError } from '../../ir/error.ts';
import { originAt } from '../../ir/origins.ts';
import type { TranslatedResource, Translation, TranslationRequest } from '../translation.ts';
import { wgsl } from '../wgsl/language.ts';
import { compileHlsl, type HlslResource } from './compile.ts';
import { packingOf, typeName } from './packing.ts';
import { loadSlang } from './slang.ts';
import { mappedSource } from './source-map.ts';

function describe(hlsl: HlslResource | null, type: DataType): TranslatedResource {
  if (hlsl?.type.kind !== 'resource' && hlsl?.type.kind !== 'constantBuffer')
    throw unsupported(hlsl?.line ?? null, 'resources in arrays or structs, and constants outside a cbuffer');
  const { name, line, registerClass: letter, binding: { index = 0, space = 0 } = {} } = hlsl;
  const isConstant = hlsl.type.kind === 'constantBuffer';
  const content = hlsl.type.kind === 'constantBuffer' ? hlsl.type.elementType : hlsl.type.resultType;
  const [inner, deviceStride] = !isConstant && type.kind === 'array' ? [type.element, type.stride] : [type, type.size];
  const element = content ? { name: typeName(content), ...packingOf(content, inner, isConstant), deviceStride } : null;
  return { name, line, register: letter ? { letter, index, space } : null, isConstant, element };
}

export async function translate(request: TranslationRequest): Promise<Translation> {
  const compiled = compileHlsl(await loadSlang(), request);
  const { code } = compiled;
  const entry = { entryPoint: compiled.entry, overrides: {} };
  const reflection = orShaderError(() => (wgsl.compile(code, entry), wgsl.reflect(code, entry)));
  if (reflection instanceof ShaderError) {
    const { source, line } = originAt(mappedSource(code), reflection.line);
    throw new TestError(source === 'hlsl' ? line : null, `Slang writes invalid WGSL for this: ${reflection.reason}.`);
  }
  const resources = compiled.resources.map((resource, slot) => {
    const type = reflection.resources.find(({ binding }) => binding === slot)?.type;
    return type ? describe(resource, type) : null;
  });
  return { ...compiled, resources };
}
