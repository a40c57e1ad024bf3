/** WebGPU runs on another API, whose driver compiles its kernels and so decides their times. */

const APIS = ['Vulkan', 'Metal', 'D3D12', 'D3D11', 'OpenGLES', 'OpenGL'];

/**
 * Chromium gives the `backend`. Dawn in Node starts its description with the API's name, but on Vulkan, where it has the
 * driver's own words.
 */
export function apiBeneath({ backend, description }: { backend?: string; description: string }): string | undefined {
  const named = APIS.find((api) => (backend ?? description).toLowerCase().startsWith(api.toLowerCase()));
  return named ?? (backend === undefined && /^SwiftShader|^[^:]+: /.test(description) ? 'Vulkan' : undefined);
}
