import { expect, test } from 'vitest';
import { newestNvrtcFor } from './nvrtc.ts';

test.for([
  ['13.0', 'sm_61', 12],
  ['13.0', 'sm_72', 12],
  ['13.0', 'sm_75', 13],
  ['13.1', 'sm_120', 13],
  ['12.8', 'sm_90', 12],
] as const)('a driver for CUDA %s and %s take NVRTC %i at most', ([driver, architecture, major]) => {
  expect(newestNvrtcFor(driver, architecture)).toBe(major);
});
