/** Which features and extensions serve what SPIR-V modules declare, by vk.xml's own account of that. */
import { tables, type Enabler } from '../tables.ts';
import { FEATURE_STRUCTS, type Adapter } from './adapter.ts';
import { integerOf, type Chain, type Fields } from './structs.ts';

/** These change what kernels compute or how fast, so replay has them only if the program did. */
const AS_RECORDED = /^(robust|nullDescriptor$|protectedMemory$)|CaptureReplay$|MultiDevice$/;
/** Replay has no use for these, and some devices cannot have them and be robust. */
const UNWANTED = /UpdateAfterBind$/;
const ROBUSTNESS = { extension: 'VK_EXT_robustness2', struct: 'VkPhysicalDeviceRobustness2FeaturesKHR' };
export const STATISTICS = {
  extension: 'VK_KHR_pipeline_executable_properties',
  struct: 'VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR',
};
const CORE = /^VK_(\w+_)?VERSION_1_[0-3]$/;

interface Enabled {
  readonly extension?: string;
  readonly struct?: string;
}

/** Undefined if the adapter lacks it. Every core feature is on already. */
function enabling(adapter: Adapter, enabler: Enabler): Enabled | undefined {
  const { requires, struct, feature, property, value } = enabler;
  if (property) return integerOf(adapter.properties[property]) & integerOf(value) ? {} : undefined;
  const core = feature && adapter.coreFeatures.find((features) => feature in features);
  if (core) return core[feature] ? {} : undefined;
  if (!feature && requires.some((name) => CORE.test(name))) return {};
  const extension = requires.find((name) => adapter.extensions.has(name));
  if (!extension || (feature && (!struct || /Vulkan\d+Features$/.test(struct)))) return undefined;
  return !struct || adapter.features(struct)[feature ?? ''] ? { extension, struct } : undefined;
}

/** For a SPIR-V capability or extension that the adapter cannot serve, what would serve it. */
export function lackingFor(adapter: Adapter, declared: string): string | undefined {
  const enablers = tables().spirv[declared] ?? [];
  const [first] = enablers;
  if (!first || enablers.some((enabler) => enabling(adapter, enabler))) return undefined;
  const extension = enablers.flatMap(({ requires }) => requires).find((name) => !name.includes('_VERSION_'));
  if (first.property) return first.value === 'VK_TRUE' ? `the property ${first.property}` : first.value;
  if (!first.feature) return `the extension ${extension ?? declared}`;
  const isCore = adapter.coreFeatures.some((features) => (first.feature ?? '') in features);
  return `the feature ${first.feature}${isCore || !extension ? '' : ` of ${extension}`}`;
}

export interface DeviceRequest {
  readonly extensions: readonly string[];
  readonly features: Chain;
  readonly names: readonly string[];
}

/** As much as the adapter has of what the modules declare. `recorded` names the program's features. */
export function deviceRequest(
  adapter: Adapter,
  declared: Iterable<string>,
  recorded: readonly string[],
): DeviceRequest {
  const wanted = [...declared]
    .flatMap((name) => tables().spirv[name] ?? [])
    .flatMap((enabler) => enabling(adapter, enabler) ?? []);
  wanted.push(...[ROBUSTNESS, STATISTICS].filter(({ extension }) => adapter.extensions.has(extension)));
  const extensions = new Set(wanted.flatMap(({ extension }) => extension ?? []));
  for (const name of extensions)
    for (const other of tables().extensionNeeds[name] ?? []) if (adapter.extensions.has(other)) extensions.add(other);

  const names: string[] = [];
  const chosen = (offered: Fields = {}): Fields => {
    const on = Object.keys(offered).filter(
      (name) => offered[name] === 1 && !UNWANTED.test(name) && (!AS_RECORDED.test(name) || recorded.includes(name)),
    );
    names.push(...on);
    return Object.fromEntries(on.map((name) => [name, 1]));
  };
  const [first, ...later] = adapter.coreFeatures;
  const structs = new Set(wanted.flatMap(({ struct }) => struct ?? []));
  const features: Chain = [
    ['VkPhysicalDeviceFeatures2', { features: chosen(first) }],
    ...FEATURE_STRUCTS.map((struct, i) => [struct, chosen(later[i])] as const),
    ...Array.from(structs, (struct) => [struct, chosen(adapter.features(struct))] as const),
  ];
  return { extensions: [...extensions], features, names: [...names, ...extensions] };
}
