import { expect, test } from 'vitest';
import { apiBeneath } from './api-beneath.ts';

test.each([
  [{ description: 'NVIDIA: 580.178.04 580.178.4.0' }, 'Vulkan'],
  [{ description: 'SwiftShader driver 5.0.0' }, 'Vulkan'],
  [{ description: 'Metal driver on macOS Version 15.1 (Build 24B83)' }, 'Metal'],
  [{ description: 'D3D12 driver version 32.0.15.9186' }, 'D3D12'],
  [{ description: 'NVIDIA GeForce RTX 3080', backend: 'D3D12' }, 'D3D12'],
  [{ description: 'Apple M3', backend: 'metal' }, 'Metal'],
  [{ description: 'NVIDIA GeForce RTX 3080' }, undefined],
  [{ description: '' }, undefined],
])('%o is on %s', (info, api) => {
  expect(apiBeneath(info)).toBe(api);
});
