// The only place that names a driver's folder.
export { cpu } from './cpu/driver.ts';
export { cuda } from './cuda/driver.ts';
export { vulkan } from './vulkan/driver.ts';
export { webgpu } from './webgpu/driver.ts';
