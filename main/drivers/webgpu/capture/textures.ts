/** Storage textures: the usage that the recorder adds underneath, so that it can copy what launches write. */
import { levelOutput } from '../../../trace/texel-outputs.ts';
import { TEXTURE_USAGE } from '../flags.ts';
import { overriding } from './overriding.ts';
import type { Handler, Handlers, Recorder } from './recorder.ts';
import { trackedOf, type Owned, type TrackedTexture, type TrackedView, type WrittenLevel } from './tracked.ts';

const { COPY_SRC, STORAGE_BINDING } = TEXTURE_USAGE;

function descriptorOf(texture: GPUTexture): Omit<GPUTextureDescriptor, 'usage'> {
  const { label, format, dimension, mipLevelCount, width, height, depthOrArrayLayers } = texture;
  return { label, format, dimension, mipLevelCount, size: [width, height, depthOrArrayLayers] };
}

/** As for a buffer, a copy from a texture without COPY_SRC must still fail. */
export function asTexelSource(recorder: Recorder, source: GPUTexelCopyTextureInfo): GPUTexelCopyTextureInfo {
  const tracked = trackedOf<TrackedTexture>(source?.texture);
  if (!tracked?.hidesCopySource) return source;
  let { texture } = source;
  recorder.quietly(() => {
    texture = tracked.device.real.createTexture({ ...descriptorOf(texture), usage: tracked.usage });
    texture.destroy();
  });
  return overriding(source, { texture });
}

const createTexture: Handler<Owned, [GPUTextureDescriptor]> = (recorder, call, { device }, self, args, native) => {
  const usage = args[0]?.usage;
  const isKept = typeof usage === 'number' && (usage & STORAGE_BINDING) !== 0 && !recorder.options.light;
  const hidesCopySource = isKept && (usage & COPY_SRC) === 0;
  const real = (
    hidesCopySource ? native.call(self, overriding(args[0], { usage: usage | COPY_SRC })) : native.apply(self, args)
  ) as GPUTexture;
  recorder.created<TrackedTexture>(call, real, {
    id: recorder.nextObjectId(),
    device,
    real,
    usage,
    isKept,
    hidesCopySource,
  });
  return real;
};

const createView: Handler<TrackedTexture, [GPUTextureViewDescriptor?]> = (
  recorder,
  call,
  texture,
  self,
  args,
  native,
) => {
  const view = native.apply(self, args);
  const mipLevel = Math.trunc(args[0]?.baseMipLevel ?? 0);
  recorder.created<TrackedView>(call, view, { id: recorder.nextObjectId(), device: texture.device, texture, mipLevel });
  return view;
};

/** The level that a binding of this view or texture would write, if it is one that can be copied. */
export function levelBehind(resource: unknown): WrittenLevel | undefined {
  const tracked = trackedOf<TrackedTexture | TrackedView>(resource);
  const [texture, mipLevel] = tracked && 'texture' in tracked ? [tracked.texture, tracked.mipLevel] : [tracked, 0];
  if (!texture?.isKept || !(mipLevel < texture.real.mipLevelCount)) return undefined;
  return { ...levelOutput(texture.id, descriptorOf(texture.real), mipLevel), real: texture.real };
}

export const textureHandlers: Handlers = {
  'GPUDevice.createTexture': createTexture,
  'GPUTexture.createView': createView,
};

export const textureMasks = {
  usage: (texture: TrackedTexture, real: unknown): unknown => (texture.hidesCopySource ? texture.usage : real),
};
