/** Gives each of a kernel's resources its buffer of the test. */
import { SCALAR_SIZES, type DataType, type Scalar, scalarsIn } from '../../../shared/data-type.ts';
import type { KernelResource } from '../../ir/reflection.ts';
import { languageOf } from '../../languages/languages.ts';
import type { TranslatedResource, Translation } from '../../languages/translation.ts';
import { orShaderError, ShaderError } from '../../ir/error.ts';
import { TestError, unsupported } from '../../languages/test-error.ts';
import type { Repacking } from './repacking.ts';
import { hasCheckLines } from './sections.ts';
import type { PipelineTest, TestResource } from './test-file.ts';
import { FORMATS } from './values.ts';

/** What the shader takes one element of a buffer to be. */
export interface Element {
  readonly name: string;
  /** Null for a buffer that is not an array. */
  readonly stride: number | null;
  readonly scalars: readonly (Scalar | 'bool')[];
}

export interface Bound {
  readonly declared: KernelResource;
  readonly resource: TestResource;
  /** Null for a buffer of raw bytes. */
  readonly element: Element | null;
  /** Null where the file's layout is the kernel's. */
  readonly repacking: Repacking | null;
}

export interface BoundTest {
  readonly test: PipelineTest;
  readonly code: string;
  readonly entry: string;
  readonly subgroupSize: number | null;
  readonly bound: readonly Bound[];
  readonly remarks: readonly string[];
}

function registerClassOf({ Kind }: TestResource): string {
  return Kind === 'ConstantBuffer' ? 'b' : Kind.startsWith('RW') ? 'u' : 't';
}

function bindWgsl({ resources }: PipelineTest, declared: KernelResource, type: DataType): Bound {
  const { group, binding, name, line } = declared;
  const resource =
    resources.find(({ set, VulkanBinding }) => set === group && VulkanBinding?.Binding === binding) ??
    resources.find(({ Name, VulkanBinding }) => Name === name && !VulkanBinding);
  if (!resource)
    throw new TestError(
      line,
      `No resource is named ${name}, or has VulkanBinding ${binding} in descriptor set ${group}.`,
    );
  const [inner, stride] = type.kind === 'array' ? [type.element, type.stride] : [type, null];
  const element = { name: inner.name, stride, scalars: [...new Set(scalarsIn(inner))] };
  return { declared, resource, element: resource.Kind.includes('ByteAddress') ? null : element, repacking: null };
}

function findByRegister({ resources }: PipelineTest, { name, register, line }: TranslatedResource): TestResource {
  const resource = resources.find((each) => {
    const { Name, DirectXBinding: given } = each;
    if (!register || !given) return Name === name;
    const { letter, index, space } = register;
    return registerClassOf(each) === letter && given.Register === index && given.Space === space;
  });
  if (resource) return resource;
  const wanted = register
    ? `has the Kind and DirectXBinding of ${name}, register(${register.letter}${register.index}, space${register.space})`
    : `is named ${name}, and the shader gives it no register`;
  throw new TestError(line, `No resource of DescriptorSets ${wanted}.`);
}

function bindTranslated(test: PipelineTest, declared: KernelResource, translated: TranslatedResource): Bound {
  const resource = findByRegister(test, translated);
  const { isConstant, element } = translated;
  if (!element) return { declared, resource, element: null, repacking: null };

  const { Format, Channels = 1, Stride, bytes } = resource.buffer;
  const { name, leaves, size, deviceStride } = element;
  const scalarSize = SCALAR_SIZES[FORMATS[Format]];
  if (
    /^(RW)?Buffer$/.test(resource.Kind) &&
    (leaves[0]?.size !== scalarSize || (!Stride && Channels !== leaves.length))
  )
    throw unsupported(resource.line, `a typed buffer that converts ${Channels} × ${Format} to ${name}`);
  const scalars = new Set(leaves.map(({ scalar }) => scalar.replace(/(?<=^[fiu])[a-z]+/, '') as Scalar | 'bool'));
  const isSame = leaves.every(({ host, device }) => host === device) && (isConstant || size === deviceStride);
  return {
    declared,
    resource,
    element: { name, stride: isConstant ? null : size, scalars: [...scalars] },
    repacking: isSame ? null : { leaves, hostStride: isConstant ? bytes.length : size, deviceStride },
  };
}

/** The fewest bytes that WebGPU lets it have. */
export function minimumSize({ declared: { type } }: Bound): number {
  const last = type?.kind === 'struct' ? type.members.at(-1)?.type : type;
  return (type?.size ?? 0) + (last?.kind === 'array' && last.count === null ? last.stride : 0);
}

/** `translation` is null for a test whose language needs none. */
export function bindTest(test: PipelineTest, translation: Translation | null): BoundTest {
  const { code, entry } = translation ?? { code: test.source, entry: test.entry };
  const [language, point] = [languageOf(code), { entryPoint: entry, overrides: {} }];
  const reflection = orShaderError(() => (language.compile(code, point), language.reflect(code, point)));
  if (reflection instanceof ShaderError) throw new TestError(reflection.line, `${reflection.reason}.`);

  const bound = reflection.resources.map((declared) => {
    const { type, binding, line } = declared;
    if (!type) throw unsupported(translation ? null : line, 'textures and samplers');
    const translated = translation?.resources[binding];
    return translated ? bindTranslated(test, declared, translated) : bindWgsl(test, declared, type);
  });
  const again = bound.find(
    ({ resource }, i) => bound.findIndex((each) => each.resource.buffer === resource.buffer) < i,
  );
  if (again) throw unsupported(again.resource.line, `one buffer, ${again.resource.Name}, in two slots`);

  const moved = bound.flatMap(({ resource, repacking }) => (repacking ? resource.Name : []));
  const remarks = [
    moved.length > 0 && `The trace holds ${moved.join(', ')} at WGSL's offsets, which are not HLSL's.`,
    translation?.hasLines === false && 'The HLSL lines could not be followed, so findings point at the generated WGSL.',
    hasCheckLines(test.text) && 'Its CHECK lines are not checked.',
  ].filter((remark) => remark !== false);
  return { test, code, entry, subgroupSize: translation?.subgroupSize ?? null, bound, remarks };
}
