/** Wraps the standard WebGPU interfaces of one implementation. */
import { bindingHandlers } from './bindings.ts';
import { bufferHandlers, bufferMasks } from './buffers.ts';
import { computePassHandlers } from './compute-passes.ts';
import { deviceHandlers } from './devices.ts';
import { encoderHandlers } from './encoders.ts';
import { queueHandlers } from './queues.ts';
import { passThrough, type Handler, type Handlers, type Native, type Recorder } from './recorder.ts';
import { renderPassHandlers } from './render-passes.ts';
import { LIGHT_SHORTCUTS } from './shortcuts.ts';
import { textureHandlers, textureMasks } from './textures.ts';
import { track, trackedOf, type Owned, type Tracked } from './tracked.ts';

/** The interfaces by name, as a page's global object or the `webgpu` package's `globals` has them. */
export type Interfaces = Readonly<Record<string, { readonly prototype?: object } | undefined>>;

const HANDLERS: Handlers = {
  ...deviceHandlers,
  ...bufferHandlers,
  ...textureHandlers,
  ...bindingHandlers,
  ...encoderHandlers,
  ...computePassHandlers,
  ...renderPassHandlers,
  ...queueHandlers,
};

const WRAPPED = `GPU GPUAdapter GPUDevice GPUQueue GPUBuffer GPUTexture GPUTextureView GPUSampler GPUQuerySet
  GPUShaderModule GPUBindGroupLayout GPUPipelineLayout GPUBindGroup GPUComputePipeline GPURenderPipeline
  GPUCommandEncoder GPUCommandBuffer GPUComputePassEncoder GPURenderPassEncoder GPURenderBundleEncoder
  GPURenderBundle`.split(/\s+/);

const NOT_WEBGPU = new Set(['constructor', 'addEventListener', 'removeEventListener', 'dispatchEvent']);

const CREATES = /^(create|import)/;

export const createOther: Handler<Tracked, unknown[]> = (recorder, call, { device }, self, args, native) => {
  const object = native.apply(self, args);
  recorder.created(call, object, { id: recorder.nextObjectId(), device });
  return object;
};

function maskAttributes<T extends Tracked>(
  prototype: object,
  masks: Record<string, (tracked: T, real: unknown) => unknown>,
): void {
  for (const [name, mask] of Object.entries(masks)) {
    const real = Object.getOwnPropertyDescriptor(prototype, name)?.get;
    Object.defineProperty(prototype, name, {
      get(this: unknown): unknown {
        const tracked = trackedOf<T>(this);
        return tracked ? mask(tracked, real?.call(this)) : real?.call(this);
      },
    });
  }
}

/** A program that asks for them may choose its kernels by them. */
function watchSubgroupSizes(recorder: Recorder, prototype: object): void {
  for (const name of ['subgroupMinSize', 'subgroupMaxSize']) {
    const real = Object.getOwnPropertyDescriptor(prototype, name)?.get;
    if (!real) continue;
    Object.defineProperty(prototype, name, {
      get(this: unknown): unknown {
        recorder.noteSubgroupSizesRead();
        return real.call(this);
      },
    });
  }
}

/** `method` is such as `GPUQueue.submit`. */
type Decorate = (method: string, handler: Handler<Owned, unknown[]>) => Handler<Owned, unknown[]>;

export function install(
  recorder: Recorder,
  interfaces: Interfaces,
  decorate: Decorate = (_, handler) => handler,
): void {
  for (const type of WRAPPED) {
    const prototype = interfaces[type]?.prototype;
    if (!prototype) continue;
    for (const [name, { value, set }] of Object.entries(Object.getOwnPropertyDescriptors(prototype))) {
      if (name === 'label' && set) {
        Object.defineProperty(prototype, name, {
          set: recorder.wrap('setLabel', set, HANDLERS[`${type}.label`] ?? passThrough),
        });
      } else if (typeof value === 'function' && !NOT_WEBGPU.has(name)) {
        const handler = HANDLERS[`${type}.${name}`] ?? (CREATES.test(name) ? createOther : passThrough);
        const wrapper = recorder.wrap(
          name,
          value as Native,
          decorate(`${type}.${name}`, handler as Handler<Owned, unknown[]>),
          recorder.options.light ? LIGHT_SHORTCUTS[`${type}.${name}`] : undefined,
        );
        Object.defineProperty(prototype, name, { value: wrapper });
      }
    }
    if (type === 'GPUBuffer') maskAttributes(prototype, bufferMasks);
    if (type === 'GPUTexture') maskAttributes(prototype, textureMasks);
  }
  watchSubgroupSizes(recorder, interfaces.GPUAdapterInfo?.prototype ?? {});
}

/** Records everything that the program reaches from this `GPU` object. */
export function follow(recorder: Recorder, gpu: GPU): GPU {
  track(gpu, { id: recorder.nextObjectId(), device: null });
  return gpu;
}
