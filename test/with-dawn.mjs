// `node --import` this to run a program that expects `navigator.gpu` with no recorder.
import { create, globals } from 'webgpu';

Object.assign(globalThis, globals);
const gpu = create(['disable-dawn-features=timestamp_quantization']);
Object.defineProperty((globalThis.navigator ??= {}), 'gpu', { value: gpu, configurable: true });
