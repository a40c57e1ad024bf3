/** Lays out vk.xml's structs, and each command's parameters as one more. The generated C asserts every size. */
import { roundUp } from '../../../../shared/ranges.ts';
import { POINTER_BYTES, sizeOf } from '../tables.ts';
import type { Command, Enabler, Format, Member, Pointer, Scalar, Struct, Tables } from '../tables.ts';
import { attribute, childrenOf, declarationOf, listIn, textOf, type Registry } from './registry.ts';

const C_SCALARS: Readonly<Record<string, Scalar>> = {
  char: 'char',
  void: 'u8',
  uint8_t: 'u8',
  int8_t: 'i8',
  uint16_t: 'u16',
  int16_t: 'i16',
  uint32_t: 'u32',
  int32_t: 'i32',
  int: 'i32',
  float: 'f32',
  uint64_t: 'u64',
  size_t: 'u64',
  int64_t: 'i64',
  double: 'f64',
};

const descriptorTypes = (...names: string[]): string[] => [
  'descriptorType',
  ...names.map((name) => `VK_DESCRIPTOR_TYPE_${name}`),
];
const SAMPLERS = ['SAMPLER', 'COMBINED_IMAGE_SAMPLER'];
const BUFFERS = ['UNIFORM_BUFFER', 'STORAGE_BUFFER', 'UNIFORM_BUFFER_DYNAMIC', 'STORAGE_BUFFER_DYNAMIC'];
const IS_SHARED = ['sharingMode', 'VK_SHARING_MODE_CONCURRENT'];

/** vk.xml marks the pointers whose validity only the specification's prose gives. Empty for always. */
const VALID_WHEN: Readonly<Record<string, readonly string[]>> = {
  'VkWriteDescriptorSet.pImageInfo': descriptorTypes(...SAMPLERS, 'SAMPLED_IMAGE', 'STORAGE_IMAGE', 'INPUT_ATTACHMENT'),
  'VkWriteDescriptorSet.pBufferInfo': descriptorTypes(...BUFFERS),
  'VkWriteDescriptorSet.pTexelBufferView': descriptorTypes('UNIFORM_TEXEL_BUFFER', 'STORAGE_TEXEL_BUFFER'),
  'VkDescriptorSetLayoutBinding.pImmutableSamplers': descriptorTypes(...SAMPLERS),
  'VkBufferCreateInfo.pQueueFamilyIndices': IS_SHARED,
  'VkImageCreateInfo.pQueueFamilyIndices': IS_SHARED,
  // With no flag, which here means not imageless.
  'VkFramebufferCreateInfo.pAttachments': ['flags', '0'],
  'VkGraphicsPipelineCreateInfo.pStages': [],
  'vkFreeDescriptorSets.pDescriptorSets': [],
  'vkFreeCommandBuffers.pCommandBuffers': [],
  'vkCmdClearColorImage.pColor': [],
};

class Layouts {
  readonly structs: Record<string, Struct> = {};
  readonly handles: Record<string, string> = {};

  constructor(private readonly registry: Registry) {}

  /** Undefined for what cannot be laid out, such as bit fields and the types of video codecs. */
  typeOf(name: string): string | undefined {
    const element = this.registry.types.get(name);
    const category = attribute(element, 'category');
    if (C_SCALARS[name] || !element) return C_SCALARS[name];
    if (attribute(element, 'alias')) return this.typeOf(attribute(element, 'alias'));
    if (category === 'funcpointer' || (category === 'basetype' && declarationOf(element).includes('*'))) return 'u64';
    if (category === 'basetype' || category === 'bitmask') return this.typeOf(textOf(element, 'type'));
    if (category === 'enum') return /FlagBits\d/.test(name) ? 'u64' : name.includes('FlagBits') ? 'u32' : name;
    if (category === 'handle') this.handles[name] = attribute(element, 'objtypeenum');
    else if (!['struct', 'union'].includes(category)) return undefined;
    else if (!this.add(name, childrenOf(element, 'member'), category === 'union')) return undefined;
    return name;
  }

  add(name: string, elements: readonly Element[], isUnion = false): boolean {
    if (this.structs[name]) return true;
    const members: Member[] = [];
    let [size, alignment] = [0, 1];
    for (const element of elements) {
      const member = this.memberOf(name, element, elements);
      if (!member) return false;
      const { pointer, type, count = 1 } = member;
      const bytes = pointer ? POINTER_BYTES : sizeOf(this, type);
      const aligned = pointer ? bytes : (this.structs[type]?.alignment ?? bytes);
      const offset = isUnion ? 0 : roundUp(size, aligned);
      members.push({ ...member, offset });
      [size, alignment] = [Math.max(size, offset + bytes * count), Math.max(alignment, aligned)];
    }
    const sType = this.registry.constants.get(attribute(elements[0], 'values'));
    this.structs[name] = {
      size: roundUp(size, alignment),
      alignment,
      members,
      sType: sType === undefined ? undefined : Number(sType),
      isUnion: isUnion || undefined,
    };
    return true;
  }

  private numberOf(text: string): number {
    return Number(this.registry.constants.get(text) ?? text);
  }

  private memberOf(owner: string, element: Element, siblings: readonly Element[]): Omit<Member, 'offset'> | undefined {
    const [name, declaration] = [textOf(element, 'name'), declarationOf(element)];
    if (name === 'pNext') return { name, type: 'u8', pointer: { shape: 'chain' } };
    if (declaration.includes(':')) return undefined;
    // Its length is in bytes.
    const declared = name === 'pCode' ? 'uint8_t' : textOf(element, 'type');
    const type = declared === owner ? undefined : this.typeOf(declared);
    const lengths = Array.from(declaration.matchAll(/\[(\w+)\]/g), ([, length = '']) => this.numberOf(length));
    // An array among parameters is a pointer.
    if (lengths.length > 0 && element.nodeName === 'param') return { name, type: 'u8', pointer: { shape: 'opaque' } };
    if (!declaration.includes('*'))
      return type ? { name, type, count: lengths.length > 0 ? lengths.reduce((a, b) => a * b) : undefined } : undefined;
    const pointer = type ? this.pointerOf(owner, element, siblings) : { shape: 'opaque' as const };
    return { name, type: type ?? 'u8', pointer };
  }

  private pointerOf(owner: string, element: Element, siblings: readonly Element[]): Pointer {
    const [name, declaration] = [textOf(element, 'name'), declarationOf(element).trim()];
    const [counted = '', inner] = name === 'pCode' ? ['codeSize'] : listIn(element, 'len');
    const length = counted.split('->');
    const counter = siblings.find((sibling) => textOf(sibling, 'name') === length[0]);
    const isOutput = !declaration.startsWith('const') || undefined;

    let shape: Pointer['shape'] = 'opaque';
    if (declaration.split('*').length > 2) shape = inner === 'null-terminated' && counter ? 'texts' : shape;
    else if (counted === 'null-terminated') shape = 'text';
    else if (counter && !attribute(element, 'stride')) shape = 'array';
    else if (!counted && textOf(element, 'type') !== 'void' && name !== 'pAllocator') shape = 'one';

    const rule = VALID_WHEN[`${owner}.${name}`];
    const [member, ...values] = rule ?? [];
    const isUnsure =
      ['noautovalidity', 'deprecated'].some((mark) => attribute(element, mark)) ||
      (isOutput && (element.nodeName === 'member' || textOf(element, 'type') === 'void'));
    const validWhen = member ? { member, values: values.map((value) => this.numberOf(value)) } : undefined;
    return {
      shape,
      length: shape === 'array' || shape === 'texts' ? length : undefined,
      isOutput,
      validWhen: isUnsure && !rule ? 'unknown' : validWhen,
    };
  }
}

function commandOf(registry: Registry, layouts: Layouts, name: string): Command[] {
  const canonical = attribute(registry.commands.get(name), 'alias') || name;
  const element = registry.commands.get(canonical);
  const parameters = childrenOf(element, 'param');
  if (!registry.origins.has(name) || !layouts.add(canonical, parameters)) return [];
  const result = textOf(childrenOf(element, 'proto')[0], 'type');
  return [
    {
      name,
      canonical,
      result: result === 'void' ? null : (layouts.typeOf(result) ?? 'u64'),
      isOfDevice: ['VkDevice', 'VkQueue', 'VkCommandBuffer'].includes(textOf(parameters[0], 'type')),
      origin: registry.origins.get(canonical) ?? '',
      tasks: listIn(element, 'tasks'),
      computes: /compute/i.test(attribute(element, 'queues')),
    },
  ];
}

function formatOf(element: Element): [string, Format] {
  const extent = listIn(element, 'blockExtent').map(Number);
  const blockBytes = Number(attribute(element, 'blockSize'));
  return [attribute(element, 'name'), { blockBytes, blockExtent: extent.length > 0 ? extent : [1, 1, 1] }];
}

function enablersOf({ origins }: Registry, layouts: Layouts, element: Element): [string, Enabler[]] {
  const enablers = childrenOf(element, 'enable').map((enable): Enabler => {
    const struct = attribute(enable, 'struct');
    const given = (name: string): string | undefined => attribute(enable, name) || undefined;
    return {
      requires: ['requires', 'version', 'extension'].flatMap((name) => listIn(enable, name)),
      struct: origins.has(struct) ? layouts.typeOf(struct) : undefined,
      feature: given('feature'),
      property: given('member'),
      value: given('value'),
    };
  });
  return [attribute(element, 'name'), enablers];
}

function needsOf(extension: Element): [string, string[]] {
  return [attribute(extension, 'name'), attribute(extension, 'depends').match(/VK_(?!VERSION)\w+/g) ?? []];
}

export function makeTables(registry: Registry, headerVersion: string): Tables {
  const layouts = new Layouts(registry);
  for (const name of registry.origins.keys()) layouts.typeOf(name);
  const commands = [...registry.commands.keys()].flatMap((name) => commandOf(registry, layouts, name));
  const capabilities = childrenOf(childrenOf(registry.root, 'spirvcapabilities')[0], 'spirvcapability');
  const spirv = [...registry.section('spirvextension'), ...capabilities].map((each) =>
    enablersOf(registry, layouts, each),
  );
  return {
    headerVersion,
    spirv: Object.fromEntries(spirv),
    extensionNeeds: Object.fromEntries(registry.extensions.map(needsOf)),
    structs: layouts.structs,
    commands,
    handles: layouts.handles,
    enums: registry.enums,
    constants: Object.fromEntries(Array.from(registry.constants, ([name, value]) => [name, String(value)])),
    extensions: registry.extensions.map((extension) => attribute(extension, 'name')),
    formats: Object.fromEntries(registry.section('format').map(formatOf)),
  };
}
