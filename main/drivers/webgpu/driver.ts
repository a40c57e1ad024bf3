import type { GpuBuffer } from '../../trace/objects.ts';
import type { Driver } from '../driver.ts';
import { BUFFER_USAGE } from './flags.ts';
import { DRIVER_NAME } from './name.ts';
import { texelCopies } from './texel-copy.ts';

export const webgpu: Driver = {
  name: DRIVER_NAME,
  backend: {
    runs: 'own',
    timesLaunches: true,
    dropsBarriers: false,
    choosesSchedule: false,
    takesAliasRules: false,
    hasMathModes: false,
    generates: null,
    caveat: null,
    environment: async () => (await import('../../host/adapters.ts')).gpuEnvironment(),
    create: async (catalog) => new (await import('./replay/backend.ts')).WebGpuBackend(catalog),
    openGauge: async (gpuName) => (await import('./replay/gauge.ts')).openGauge(gpuName),
  },
  screen: {
    environment: async (takesSoftware) => {
      const { gpuEnvironment, hardwareEnvironment } = await import('../../host/adapters.ts');
      return takesSoftware ? gpuEnvironment() : hardwareEnvironment();
    },
    open: async (takesSoftware) => {
      try {
        return await (await import('./screen/device.ts')).openScreen(takesSoftware);
      } catch (error) {
        // Dawn may not load on this machine, or may find no adapter.
        if (takesSoftware) throw error;
        return null;
      }
    },
  },
  api: {
    title: 'WebGPU',
    impliesBarriers: true,
    shaderExtension: 'wgsl',
    calls: {
      upload: ['writeBuffer'],
      texture: ['writeTexture'],
      launch: ['dispatchWorkgroups', 'dispatchWorkgroupsIndirect'],
      submit: ['submit'],
      wait: ['onSubmittedWorkDone', 'mapAsync'],
      readback: ['getMappedRange'],
    },
    bufferUsages: BUFFER_USAGE,
    mostIndirectWorkgroups: 65_535,
    isForReadback: (catalog, buffer) =>
      ((catalog.object<GpuBuffer['descriptor']>(buffer)?.descriptor.usage ?? 0) & BUFFER_USAGE.MAP_READ) !== 0,
    texelCopies,
    captureEnvironment: async (settings, env) => (await import('./environment.ts')).captureEnvironment(settings, env),
    loadImporter: async () => (await import('./import/importer.ts')).createImporter,
    loadFindings: async () => (await import('./findings/validation-error.ts')).findings,
    loadEditing: async () => (await import('./editing.ts')).editing,
    loadReduction: async () => (await import('./reduction.ts')).reduction,
  },
};
