/** What a plan needs that an adapter lacks, by the names of Vulkan's features, extensions and limits. */
import { formatCount, nameOf } from '../../../../shared/format.ts';
import { ShaderError } from '../../../ir/error.ts';
import { isStored } from '../../../ir/types.ts';
import type { Survey } from '../../../replay/survey.ts';
import type { Catalog } from '../../../trace/catalog.ts';
import { objectRef } from '../../../trace/objects.ts';
import type { Launch } from '../../../trace/operations.ts';
import type { Adapter } from './adapter.ts';
import { Relocation } from './addresses.ts';
import { lackingFor } from './features.ts';
import { imageProblem } from './images.ts';
import { recipeOf, unusedAndLacking } from './recorded.ts';
import { addressedBuffers, followsAddresses, movesOf, pushConstantsOf } from './relocator.ts';
import { hasFlag } from './structs.ts';

/** The limit that each type of descriptor counts against. */
const DESCRIPTOR_LIMITS: readonly (readonly [limit: string, types: RegExp])[] = [
  ['StorageBuffers', /STORAGE_BUFFER/],
  ['UniformBuffers', /UNIFORM_BUFFER/],
  ['StorageImages', /STORAGE_(IMAGE|TEXEL)/],
  ['SampledImages', /SAMPLED_IMAGE|COMBINED|UNIFORM_TEXEL/],
  ['Samplers', /SAMPLER/],
];
const AXES = ['x', 'y', 'z'];

/** Without padding, so a driver may need more. Zero for a kernel that cannot be compiled here. */
function workgroupBytes(catalog: Catalog, kernel: number): number {
  const typed = catalog.typedKernel(kernel);
  const shared = typed instanceof ShaderError ? [] : typed.globals.filter(({ space }) => space === 'workgroup');
  return shared.reduce((sum, { type }) => sum + (isStored(type) ? type.size : 0), 0);
}

export function launchesByKernel({ launches }: Survey): Map<number, Launch[]> {
  const byKernel = new Map<number, Launch[]>();
  for (const launch of launches) if (!byKernel.get(launch.kernel)?.push(launch)) byKernel.set(launch.kernel, [launch]);
  return byKernel;
}

class Shortfalls {
  /** One example for each feature or limit. */
  readonly found = new Map<string, string>();

  constructor(
    private readonly catalog: Catalog,
    private readonly adapter: Adapter,
  ) {}

  needs(limit: string, value: number, who: () => string, has = this.adapter.limit(limit)): void {
    const fits = limit.endsWith('Alignment')
      ? value % has === 0
      : limit.startsWith('min')
        ? value >= has
        : value <= has;
    if (!fits) this.found.set(limit, `${limit} is ${formatCount(has)}, and ${who()} has ${formatCount(value)}`);
  }

  needsOnAxes(limit: string, values: readonly number[], who: () => string): void {
    const limits = this.adapter.properties[limit] as number[];
    for (const [i, axis] of AXES.entries()) this.needs(`${limit} in ${axis}`, values[i] ?? 0, who, limits[i]);
  }

  named(id: number): string {
    return nameOf(objectRef(this.catalog.trace, id));
  }

  addKernel(id: number, launches: readonly Launch[]): void {
    const { catalog, adapter, found } = this;
    const kernel = catalog.kernel(id);
    const who = (): string => `kernel ${kernel?.name ?? `#${id}`}`;
    if (!kernel?.reflection)
      return void found.set(who(), `${who()}: ${kernel?.problem ?? 'its code is not in the trace'}`);
    const { workgroupSize, extensions, resources } = kernel.reflection;
    const unused = unusedAndLacking(catalog, adapter, id);
    for (const declared of extensions.filter((name) => !unused.includes(name))) {
      const lacking = lackingFor(adapter, declared);
      if (lacking) found.set(lacking, `${who()} needs ${lacking}`);
    }
    const [x, y, z] = workgroupSize;
    this.needs('maxComputeWorkGroupInvocations', x * y * z, who);
    this.needsOnAxes('maxComputeWorkGroupSize', workgroupSize, who);
    this.needs('maxComputeSharedMemorySize', workgroupBytes(catalog, id), who);

    const { slots, requiredSubgroupSize: size } = recipeOf(catalog, id, launches);
    this.needs('maxBoundDescriptorSets', Math.max(0, ...slots.map(({ group }) => group + 1)), who);
    for (const [limit, types] of DESCRIPTOR_LIMITS) {
      const count = slots.reduce((sum, slot) => sum + (types.test(slot.type) ? slot.count : 0), 0);
      this.needs(`maxPerStageDescriptor${limit}`, count, who);
    }
    if (size) {
      const subgroup = (): string => `the subgroup that ${who()} requires`;
      for (const limit of ['minSubgroupSize', 'maxSubgroupSize']) this.needs(limit, size, subgroup);
      const canRequire = hasFlag(adapter.properties.requiredSubgroupSizeStages, 'VK_SHADER_STAGE_COMPUTE_BIT');
      if (!canRequire) found.set('subgroup', `${who()} requires a subgroup size, which this driver cannot be told`);
    }
    for (const launch of launches) {
      this.addLaunch(launch, who);
      const bindings = catalog.bindings(launch.bindingSet);
      for (const { name, group, binding } of resources) {
        if (!bindings.some((bound) => bound.group === group && bound.binding === binding))
          found.set(`${who()} ${name}`, `the trace does not say what ${who()} has bound to ${name}`);
      }
    }
  }

  private addLaunch(launch: Launch, who: () => string): void {
    const { catalog } = this;
    this.needs('maxPushConstantsSize', pushConstantsOf(launch).length, who);
    for (const { group, kind, resource, range, kernelAccess } of catalog.bindings(launch.bindingSet)) {
      if (group < 0 || !range || !kernelAccess || (kind !== 'storage' && kind !== 'uniform')) continue;
      const Kind = kind === 'storage' ? 'Storage' : 'Uniform';
      this.needs(`max${Kind}BufferRange`, range.size, () => `a binding of ${this.named(resource)}`);
      this.needs(`min${Kind}BufferOffsetAlignment`, range.offset, () => `the offset into ${this.named(resource)}`);
    }
    if (!followsAddresses(catalog, launch)) return;
    const constants = BigUint64Array.from(Object.values(catalog.kernel(launch.kernel)?.overrides ?? {}), BigInt);
    const relocation = new Relocation(movesOf(catalog, addressedBuffers(catalog, launch), () => 0n));
    if (relocation.apply(new Uint8Array(constants.buffer)).length > 0)
      this.found.set('address', `${who()} has a device address in a specialization constant, where it cannot be moved`);
  }
}

export function shortfalls(catalog: Catalog, survey: Survey, adapter: Adapter): string[] {
  const all = new Shortfalls(catalog, adapter);
  all.needsOnAxes('maxComputeWorkGroupCount', survey.largestGrid, () => 'a grid');
  for (const [kernel, launches] of launchesByKernel(survey)) all.addKernel(kernel, launches);
  for (const id of survey.lastUse.keys()) {
    const problem =
      catalog.object(id)?.kind === 'texture' && survey.computedOn.has(id) && imageProblem(catalog, adapter, id);
    if (problem) all.found.set(problem, `texture ${all.named(id)} ${problem}`);
    all.needs('maxMemoryAllocationSize', catalog.bufferSize(id) || 0, () => `buffer ${all.named(id)}`);
  }
  return [...all.found.values()];
}
