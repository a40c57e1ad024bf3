/** Gives each of a kernel's resources its buffer of the test. */
import { SCALAR_SIZES, type DataType, type Scalar } from '../../../shared/data-type.ts';
import { scalarsIn } from '../../analysis/compare/values.ts';
import { compileKernel } from '../../wgsl/compile.ts';
import { orWgslError, WgslError } from '../../wgsl/error.ts';
import { originOf } from '../../wgsl/origins.ts';
import { reflectKernel, type KernelResource } from '../../wgsl/reflect.ts';
import { indexSource, lineAt } from '../../wgsl/source.ts';
import { TestError, unsupported } from './errors.ts';
import type { CompiledHlsl, HlslResource } from './hlsl/compile.ts';
import { packingOf, typeName } from './hlsl/packing.ts';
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

function findByRegister(
  { resources }: PipelineTest,
  { name, binding, registerClass, line }: HlslResource,
): TestResource {
  const { index = 0, space = 0 } = binding ?? {};
  const resource = resources.find((each) => {
    const { Name, DirectXBinding: given } = each;
    if (!registerClass || !given) return Name === name;
    return registerClassOf(each) === registerClass && given.Register === index && given.Space === space;
  });
  if (resource) return resource;
  const wanted = registerClass
    ? `has the Kind and DirectXBinding of ${name}, register(${registerClass}${index}, space${space})`
    : `is named ${name}, and the shader gives it no register`;
  throw new TestError(line, `No resource of DescriptorSets ${wanted}.`);
}

function bindHlsl(test: PipelineTest, declared: KernelResource, type: DataType, hlsl: HlslResource | null): Bound {
  if (hlsl?.type.kind !== 'resource' && hlsl?.type.kind !== 'constantBuffer')
    throw unsupported(hlsl?.line ?? null, 'resources in arrays or structs, and constants outside a cbuffer');
  const resource = findByRegister(test, hlsl);
  const isConstant = hlsl.type.kind === 'constantBuffer';
  const content = hlsl.type.kind === 'constantBuffer' ? hlsl.type.elementType : hlsl.type.resultType;
  if (!content) return { declared, resource, element: null, repacking: null };

  const { Format, Channels = 1, Stride, bytes } = resource.buffer;
  const [inner, deviceStride] = !isConstant && type.kind === 'array' ? [type.element, type.stride] : [type, type.size];
  const { leaves, size } = packingOf(content, inner, isConstant);
  const scalarSize = SCALAR_SIZES[FORMATS[Format]];
  if (
    /^(RW)?Buffer$/.test(resource.Kind) &&
    (leaves[0]?.size !== scalarSize || (!Stride && Channels !== leaves.length))
  )
    throw unsupported(resource.line, `a typed buffer that converts ${Channels} × ${Format} to ${typeName(content)}`);
  const scalars = new Set(leaves.map(({ scalar }) => scalar.replace(/(?<=^[fiu])[a-z]+/, '') as Scalar | 'bool'));
  const isSame = leaves.every(({ host, device }) => host === device) && (isConstant || size === deviceStride);
  return {
    declared,
    resource,
    element: { name: typeName(content), stride: isConstant ? null : size, scalars: [...scalars] },
    repacking: isSame ? null : { leaves, hostStride: isConstant ? bytes.length : size, deviceStride },
  };
}

/** The fewest bytes that WebGPU lets it have. */
export function minimumSize({ declared: { type } }: Bound): number {
  const last = type?.kind === 'struct' ? type.members.at(-1)?.type : type;
  return (type?.size ?? 0) + (last?.kind === 'array' && last.count === null ? last.stride : 0);
}

function explain({ line, column, message }: WgslError, hlsl: CompiledHlsl | null): TestError {
  const reason = message.replace(/ \(line \d+\)$/, '');
  if (!hlsl) return new TestError(line, `${reason}.`);
  const origin = originOf(hlsl, { line, column, text: lineAt(indexSource(hlsl.code), line) });
  return new TestError(origin.source === 'hlsl' ? origin.line : null, `Slang writes invalid WGSL for this: ${reason}.`);
}

/** `hlsl` is null for a test in WGSL. */
export function bindTest(test: PipelineTest, hlsl: CompiledHlsl | null): BoundTest {
  const { code, entry } = hlsl ?? { code: test.source, entry: test.entry };
  const reflection = orWgslError(() => reflectKernel(code, entry, {}));
  if (reflection instanceof WgslError) throw explain(reflection, hlsl);
  const checked = orWgslError(() => compileKernel(code, entry, {}));
  if (checked instanceof WgslError) throw explain(checked, hlsl);

  const bound = reflection.resources.map((declared) => {
    const { type, binding, line } = declared;
    if (!type) throw unsupported(hlsl ? null : line, 'textures and samplers');
    return hlsl ? bindHlsl(test, declared, type, hlsl.resources[binding] ?? null) : bindWgsl(test, declared, type);
  });
  const again = bound.find(
    ({ resource }, i) => bound.findIndex((each) => each.resource.buffer === resource.buffer) < i,
  );
  if (again) throw unsupported(again.resource.line, `one buffer, ${again.resource.Name}, in two slots`);

  const moved = bound.flatMap(({ resource, repacking }) => (repacking ? resource.Name : []));
  const remarks = [
    moved.length > 0 && `The trace holds ${moved.join(', ')} at WGSL's offsets, which are not HLSL's.`,
    hlsl?.hasLines === false && 'The HLSL lines could not be followed, so findings point at the generated WGSL.',
    hasCheckLines(test.text) && 'Its CHECK lines are not checked.',
  ].filter((remark) => remark !== false);
  return { test, code, entry, subgroupSize: hlsl?.subgroupSize ?? null, bound, remarks };
}
