import type { Bridge, Method, Request, Responses } from '../../shared/api.ts';
import { httpBridge } from './http-bridge.ts';

declare global {
  interface Window {
    readonly kernelscope?: Bridge;
  }
}

export const bridge: Bridge =
  window.kernelscope ?? httpBridge(new URLSearchParams(location.hash.slice(1)).get('token') ?? '');

/** Rejects with the engine's message. */
export async function call<M extends Method>(method: M, request: Request<M>): Promise<Responses[M]> {
  const reply = await bridge.call(method, request);
  if ('error' in reply) throw new Error(reply.error);
  return reply.value;
}
