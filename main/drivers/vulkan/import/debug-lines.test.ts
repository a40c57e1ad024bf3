import { expect, test } from 'vitest';
import { withoutSignature } from './debug-lines.ts';

test.for([
  ['void vk::run<push<int> >(ctx*, std::array<unsigned int, 3ul>) [clone .constprop.0]', 'vk::run'],
  ['(anonymous namespace)::Pass::end() const', 'Pass::end'],
  ['<wgpu::Device as hal::Device>::submit', '<wgpu::Device as hal::Device>::submit'],
  ['main', 'main'],
])('%s is shown as %s', ([name, shown]) => expect(withoutSignature(name)).toBe(shown));
