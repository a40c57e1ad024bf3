import type { Driver } from '../driver.ts';
import type { BufferDescriptor, VulkanTransfer } from './native.ts';
import { samplerAt } from './samplers.ts';
import { subgroupSizeOf } from './subgroup-size.ts';
import { recorderProblem } from './installed.ts';
import { MAPPED_WRITE } from './protocol.ts';

const BUFFER_USAGES = {
  TRANSFER_SRC: 0x1,
  TRANSFER_DST: 0x2,
  UNIFORM_TEXEL: 0x4,
  STORAGE_TEXEL: 0x8,
  UNIFORM: 0x10,
  STORAGE: 0x20,
  INDEX: 0x40,
  VERTEX: 0x80,
  INDIRECT: 0x100,
  DEVICE_ADDRESS: 0x20000,
};

export const vulkan: Driver = {
  name: 'vulkan',
  backend: {
    runs: 'own',
    timesLaunches: true,
    dropsBarriers: true,
    choosesSchedule: false,
    takesAliasRules: false,
    hasMathModes: false,
    generates: null,
    caveat: null,
    environment: async () => (await import('../../host/adapters.ts')).gpuEnvironment(),
    create: async (catalog, settings) => new (await import('./replay/backend.ts')).VulkanBackend(catalog, settings),
  },
  api: {
    title: 'Vulkan',
    impliesBarriers: false,
    shaderExtension: 'comp',
    calls: {
      upload: [MAPPED_WRITE],
      texture: ['vkCmdCopyBufferToImage'],
      launch: ['vkCmdDispatch', 'vkCmdDispatchIndirect', 'vkCmdDispatchBase'],
      submit: ['vkQueueSubmit', 'vkQueueSubmit2'],
      wait: [
        'vkQueueWaitIdle',
        'vkDeviceWaitIdle',
        'vkWaitForFences',
        'vkGetFenceStatus',
        'vkWaitSemaphores',
        'vkGetSemaphoreCounterValue',
        'vkGetEventStatus',
      ],
      readback: ['read of mapped memory'],
    },
    bufferUsages: BUFFER_USAGES,
    mostIndirectWorkgroups: Infinity,
    isForReadback: (catalog, buffer) => catalog.object<BufferDescriptor>(buffer)?.descriptor.isUndefined === false,
    samplerAt,
    subgroupSizeOf,
    texelCopies: (transfer) => (transfer as Partial<VulkanTransfer>).copies ?? null,
    captureEnvironment: async (settings, env) => (await import('./environment.ts')).captureEnvironment(settings, env),
    loadFindings: async () => (await import('./findings.ts')).findings,
    recorderProblem,
    loadImporter: async () => (await import('./import/importer.ts')).createImporter,
    loadEditing: async () => (await import('./editing.ts')).editing,
    loadReduction: async () => (await import('./reduction.ts')).reduction,
  },
};
