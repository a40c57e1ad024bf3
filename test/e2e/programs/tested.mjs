import { describe, test } from 'node:test';

const device = await (await navigator.gpu.requestAdapter()).requestDevice();

function create(size) {
  device.createBuffer({ size, usage: 0 });
}

describe('buffers', () => {
  test('a small one', () => create(4));
  test('a large one', () => create(4096));
});
