import type { Driver } from '../driver.ts';
import { CUDA_API } from './api.ts';

export const cuda: Driver = {
  name: 'cuda',
  api: CUDA_API,
  backend: {
    runs: 'any',
    timesLaunches: true,
    dropsBarriers: true,
    choosesSchedule: false,
    takesAliasRules: false,
    hasMathModes: true,
    generates: { title: 'CUDA', language: 'CUDA C++', extension: 'cu' },
    caveat: 'CUDA times are those of Kernelscope’s translation of the kernel.',
    create: async (catalog, settings) => new (await import('./backend.ts')).CudaBackend(catalog, settings),
    openGauge: async (gpuName) => (await import('./gauge.ts')).openGauge(gpuName),
    generatedSource: async (catalog, run, launch) =>
      (await import('./cuda-source.ts')).cudaSourceOf(catalog, run, launch),
  },
};
