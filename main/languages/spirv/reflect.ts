/** What a kernel binds. Function bodies are only searched for what they touch, so this works on any valid module. */
import type { KernelInterface, KernelResource } from '../../ir/reflection.ts';
import { locate } from '../../ir/source.ts';
import { isStored, type Access, type Type } from '../../ir/types.ts';
import type { Entry } from '../language.ts';
import { DECORATION, STORAGE } from './binary/enumerants.ts';
import { invalid, type Instruction } from './binary/instruction.ts';
import type { Module } from './binary/module.ts';
import { isResource } from './names.ts';
import type { Reading } from './reading.ts';
import { Constants } from './semantics/constants.ts';

export function slotOf(module: Module, { result }: Instruction): Pick<KernelResource, 'group' | 'binding'> {
  const binding = module.decoration(result, DECORATION.binding) ?? invalid(`the resource %${result} has no binding`);
  return { group: module.decoration(result, DECORATION.descriptorSet) ?? 0, binding };
}

/** Before SPIR-V 1.3, a storage buffer was a uniform whose block had a decoration of its own. */
export function isUniformBuffer({ module, names }: Reading, variable: Instruction): boolean {
  const { type } = names.contentsOf(variable);
  return variable.operands[0] === STORAGE.uniform && !module.has(type.result, DECORATION.bufferBlock);
}

function kindOf(reading: Reading, variable: Instruction, type: Type): KernelResource['kind'] {
  if (type.kind === 'texture') return type.usage === 'storage' ? 'storage-texture' : 'texture';
  if (type.kind === 'sampler') return 'sampler';
  return isUniformBuffer(reading, variable) || !isStored(type) ? 'uniform' : 'storage';
}

/** Variables that share a slot are shown as one: the first that is written, or else the first. */
function joined(a: KernelResource, b: KernelResource): KernelResource {
  const access: Access = a.access === b.access ? a.access : 'read-write';
  return { ...(a.access === 'read' && b.access !== 'read' ? b : a), access };
}

export function reflectKernel(reading: Reading, { entryPoint, overrides }: Entry): KernelInterface {
  const { module, names, text } = reading;
  const entry = reading.entryPoint(entryPoint);
  const usage = reading.usage(entry);
  const constants = new Constants(reading, overrides);
  const lineOf = (id: number): number => locate(text.source, text.declaration(id).start).line;

  const slots = new Map<string, KernelResource>();
  for (const variable of module.globals) {
    if (variable.op !== 'Variable' || !isResource(variable)) continue;
    const { type: block, array } = names.contentsOf(variable);
    const access = usage.accessTo(variable.result, block.result);
    if (!access) continue;
    const type = constants.types.ofVariable(variable);
    const kind = kindOf(reading, variable, type);
    const resource: KernelResource = {
      ...slotOf(module, variable),
      name: names.of(variable.result),
      kind,
      access: kind.startsWith('storage') ? access : 'read',
      typeName: type.name,
      type: isStored(type) ? type : null,
      ...(array && { count: constants.types.countOf(array) }),
      line: lineOf(variable.result),
    };
    const key = `${resource.group} ${resource.binding}`;
    const other = slots.get(key);
    slots.set(key, other ? joined(other, resource) : resource);
  }
  return {
    entryPoint: entry.name,
    line: lineOf(entry.function),
    workgroupSize: constants.workgroupSize(entry.function),
    extensions: [...module.needs],
    resources: [...slots.values()].sort((a, b) => a.group - b.group || a.binding - b.binding),
    usesAddresses: usage.addresses.areUsed,
    writesAddresses: usage.addresses.areWritten,
    ...(usage.prints && { prints: true }),
  };
}
