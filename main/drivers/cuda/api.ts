import type { ApiDriver } from '../driver.ts';
import { explainAbsence } from './capture/absence.ts';
import { recorderProblem } from './capture/installed.ts';

/** As CUDA's runtime and its driver name them. */
export const CUDA_API: ApiDriver = {
  title: 'CUDA',
  impliesBarriers: false,
  isTimesOnly: true,
  calls: {
    upload: ['cudaMemcpy', 'cudaMemcpyAsync', 'cuMemcpy', 'cuMemcpyAsync', 'cuMemcpyHtoD', 'cuMemcpyHtoDAsync'],
    texture: ['cudaMemcpy2DToArray'],
    launch: [
      'cudaLaunchKernel',
      'cudaLaunchKernelExC',
      'cudaLaunchCooperativeKernel',
      'cudaGraphLaunch',
      'cuLaunchKernel',
      'cuLaunchKernelEx',
      'cuLaunchCooperativeKernel',
      'cuGraphLaunch',
    ],
    submit: ['cudaGraphLaunch', 'cuGraphLaunch'],
    wait: [
      'cudaDeviceSynchronize',
      'cudaStreamSynchronize',
      'cudaEventSynchronize',
      'cuCtxSynchronize',
      'cuStreamSynchronize',
      'cuEventSynchronize',
      'wait for device',
      'wait for stream',
      'wait for event',
    ],
    readback: ['cuMemcpyDtoH'],
  },
  bufferUsages: {},
  mostIndirectWorkgroups: Infinity,
  isForReadback: () => false,
  texelCopies: () => null,
  captureEnvironment: async (settings, env) =>
    (await import('./capture/environment.ts')).captureEnvironment(settings, env),
  recorderProblem,
  explainAbsence,
  loadImporter: async () => (await import('./import/importer.ts')).createImporter,
};
