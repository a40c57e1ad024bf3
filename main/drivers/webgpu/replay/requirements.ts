/** What a plan needs that a device lacks, by the names of WebGPU's features and limits. */
import { formatCount, nameOf } from '../../../../shared/format.ts';
import type { DeviceInfo } from '../../../../shared/model.ts';
import type { Catalog } from '../../../trace/catalog.ts';
import { objectRef } from '../../../trace/objects.ts';
import type { Survey } from '../../../replay/survey.ts';

const FEATURES_OF_EXTENSIONS: Readonly<Record<string, string>> = { f16: 'shader-f16', subgroups: 'subgroups' };

export function shortfalls(
  catalog: Catalog,
  { launches, lastUse, largestGrid }: Survey,
  { features, limits }: Pick<DeviceInfo, 'features' | 'limits'>,
): string[] {
  /** One example for each feature or limit. */
  const found = new Map<string, string>();
  const needs = (limit: string, value: number, who: () => string): void => {
    const has = limits[limit] ?? Infinity;
    const fits = limit.startsWith('min') ? value % has === 0 : value <= has;
    if (!fits) found.set(limit, `${limit} is ${formatCount(has)}, and ${who()} has ${formatCount(value)}`);
  };
  const named = (id: number): string => nameOf(objectRef(catalog.trace, id));

  needs('maxComputeWorkgroupsPerDimension', Math.max(...largestGrid), () => 'a grid');
  for (const id of lastUse.keys()) needs('maxBufferSize', catalog.bufferSize(id) || 0, () => `buffer ${named(id)}`);
  for (const launch of launches) {
    const kernel = catalog.kernel(launch.kernel);
    const who = (): string => `kernel ${kernel?.name}`;
    const [x, y, z] = kernel?.reflection?.workgroupSize ?? [1, 1, 1];
    needs('maxComputeInvocationsPerWorkgroup', x * y * z, who);
    needs('maxComputeWorkgroupSizeZ', z, who);
    for (const extension of kernel?.reflection?.extensions ?? []) {
      const feature = FEATURES_OF_EXTENSIONS[extension];
      if (feature && !features.includes(feature)) found.set(feature, `${who()} needs the feature ${feature}`);
    }
    const bindings = catalog.bindings(launch.bindingSet);
    for (const [kind, Kind] of [
      ['storage', 'Storage'],
      ['uniform', 'Uniform'],
    ]) {
      const ofKind = bindings.filter((binding) => binding.kind === kind && binding.kernelAccess);
      needs(`max${Kind}BuffersPerShaderStage`, ofKind.length, who);
      for (const { resource, range } of ofKind) {
        needs(`max${Kind}BufferBindingSize`, range?.size ?? 0, () => `a binding of ${named(resource)}`);
        needs(`min${Kind}BufferOffsetAlignment`, range?.offset ?? 0, () => `the offset into ${named(resource)}`);
      }
    }
  }
  return [...found.values()];
}
