// Texture loads, stores, sizes, views and copies.
import { hull, intervalsOf } from '../operations/intervals.mjs';
import { floatOf } from '../operations/values.mjs';
import { randomWords } from '../seeded.mjs';
import { threaded } from './threaded.mjs';

const ROW_BYTES = 256;
const LAYOUT = { bytesPerRow: ROW_BYTES, rowsPerImage: 8 };
const ANY_BITS = randomWords(4096, 3);
/** Normal numbers as f32, and as f16. */
const FLOAT_BITS = ANY_BITS.map((bits) => (bits & 0xbfffbfff) | 0x10001000);

const channelOf = (format) => (format.endsWith('uint') ? 'u32' : format.endsWith('sint') ? 'i32' : 'f32');

function texture(device, format, size, descriptor = {}) {
  const { TEXTURE_BINDING, COPY_SRC, COPY_DST } = GPUTextureUsage;
  const usage = TEXTURE_BINDING | COPY_SRC | COPY_DST | (descriptor.usage ?? 0);
  const created = device.createTexture({ label: format, format, size, ...descriptor, usage });
  for (let mipLevel = 0; mipLevel < created.mipLevelCount; mipLevel++) {
    const extent = size.map((length, axis) =>
      axis < 2 || created.dimension === '3d' ? length >> mipLevel || 1 : length,
    );
    const data = /float/.test(format) ? FLOAT_BITS : ANY_BITS;
    device.queue.writeTexture({ texture: created, mipLevel }, data, { ...LAYOUT, offset: 16 * mipLevel }, extent);
  }
  return created;
}

const storable = () => ({ usage: GPUTextureUsage.STORAGE_BINDING });

function loaded(format) {
  const S = channelOf(format);
  // Decoding is only as exact as the format: half a step of eight bits for sRGB.
  const error = /srgb/.test(format) ? 2 ** -8 : /norm/.test(format) ? 2 ** -17 : 0;
  return {
    label: `load ${format}`,
    code: `@group(0) @binding(0) var<storage, read_write> out: array<vec4<${S}>>;
@group(0) @binding(1) var image: texture_2d<${S}>;
@compute @workgroup_size(8, 8) fn main(@builtin(local_invocation_id) id: vec3u) {
  out[id.y * 8 + id.x] = textureLoad(image, id.xy, 0);
}`,
    words: 256,
    prepare: (device) => ({ resources: [texture(device, format, [8, 8]).createView()] }),
    allowed: (_, bits) => (error ? intervalsOf('f32').within(hull(floatOf(bits)), error) : undefined),
  };
}

/** The values are in range for integers, and clear of ties for the rest. */
function stored(format) {
  const S = channelOf(format);
  const drop = 32 - Number(/\d+/.exec(format)[0]);
  const value =
    S !== 'f32'
      ? `bitcast<vec4<${S}>>(bits) >> vec4(${drop}u)`
      : /float/.test(format)
        ? 'vec4f(bits % 2048) / 8 - 100'
        : `(vec4f(bits % 700) - 349.875) / ${/snorm/.test(format) ? 127 : 255}`;
  return {
    label: `store ${format}`,
    code: `@group(0) @binding(0) var<storage, read_write> out: array<u32>;
@group(0) @binding(1) var<storage> input: array<vec4u>;
@group(0) @binding(2) var image: texture_storage_2d<${format}, write>;
@compute @workgroup_size(8, 7) fn main(@builtin(local_invocation_id) id: vec3u) {
  let bits = input[id.y * 8 + id.x];
  textureStore(image, vec2i(id.xy), ${value});
  out[512 + id.y * 8 + id.x] = textureDimensions(image).y;
}`,
    words: 576,
    inputs: [ANY_BITS],
    prepare(device, encoder, buffer) {
      const image = texture(device, format, [8, 8], storable());
      const after = () => encoder.copyTextureToBuffer({ texture: image }, { buffer, ...LAYOUT }, [8, 8]);
      return { resources: [image.createView()], after };
    },
  };
}

const shapes = () =>
  threaded(
    'shapes, levels and views',
    `@group(0) @binding(2) var line: texture_1d<u32>;
@group(0) @binding(3) var plane: texture_2d<u32>;
@group(0) @binding(4) var layers: texture_2d_array<u32>;
@group(0) @binding(5) var volume: texture_3d<u32>;
@group(0) @binding(6) var some_layers: texture_2d_array<u32>;
@group(0) @binding(7) var one_layer: texture_2d<u32>;
@group(0) @binding(8) var cube: texture_cube<u32>;
@group(0) @binding(9) var cubes: texture_cube_array<u32>;
fn put2(v: vec2u) { put(v.x); put(v.y); }
fn corner(image: texture_2d<u32>, level: u32) -> u32 { return textureLoad(image, textureDimensions(image, level) - 1, level).x; }`,
    `let level = t % 3;
  let at = vec3(x, y, x >> 8);
  put(textureDimensions(line)); put(textureLoad(line, x % 13, 0).x); put(textureNumLevels(line));
  put2(textureDimensions(plane)); put2(textureDimensions(plane, i32(level))); put(textureNumLevels(plane));
  put(textureLoad(plane, at.xy % textureDimensions(plane, level), level).x); put(corner(plane, level));
  put2(textureDimensions(layers, level)); put(textureNumLayers(layers));
  put(textureLoad(layers, vec2i(at.xy % textureDimensions(layers, level)), i32(y % 6), level).x);
  put2(textureDimensions(volume, level).xy); put(textureDimensions(volume, level).z);
  put(textureLoad(volume, at % textureDimensions(volume, level), i32(level)).x);
  put2(textureDimensions(some_layers)); put(textureNumLayers(some_layers)); put(textureNumLevels(some_layers));
  put(textureLoad(some_layers, at.xy % 2, y % 3, level).x); put(corner(one_layer, 0)); put(textureNumLevels(one_layer));
  put2(textureDimensions(cube, level)); put(textureNumLayers(cubes));`,
    {
      prepare(device) {
        const layers = texture(device, 'r32uint', [8, 8, 6], { mipLevelCount: 3 });
        const resources = [
          texture(device, 'r32uint', [13], { dimension: '1d' }).createView(),
          texture(device, 'r32uint', [13, 3], { mipLevelCount: 4 }).createView(),
          layers.createView(),
          texture(device, 'r32uint', [5, 8, 6], { dimension: '3d', mipLevelCount: 3 }).createView(),
          layers.createView({ baseArrayLayer: 2, arrayLayerCount: 3 }),
          layers.createView({ dimension: '2d', baseMipLevel: 1, mipLevelCount: 1, baseArrayLayer: 4 }),
          layers.createView({ dimension: 'cube' }),
          layers.createView({ dimension: 'cube-array' }),
        ];
        return { resources };
      },
    },
  );

const storageShapes = () =>
  threaded(
    'storage textures',
    `@group(0) @binding(2) var line: texture_storage_1d<r32uint, read_write>;
@group(0) @binding(3) var layers: texture_storage_2d_array<r32uint, read_write>;
@group(0) @binding(4) var volume: texture_storage_3d<r32uint, read_write>;
@group(0) @binding(5) var fixed: texture_storage_2d<rg32uint, read>;
fn place(t: u32) -> vec3u { return vec3(t % 2, t / 2 % 4, t / 8); }`,
    `textureStore(line, t, textureLoad(line, t) + x);
  textureStore(layers, place(t).xy, place(t).z, vec4(y));
  textureStore(volume, place(t), vec4(x ^ y));
  textureBarrier();
  put(textureLoad(line, i32(x % 16)).x); put(textureLoad(layers, place(y % 16).xy, place(y % 16).z).x);
  put(textureLoad(volume, vec3i(place(x % 16))).x); put(textureLoad(fixed, place(t).xy).y); put(textureLoad(fixed, vec2(0)).w);
  put(textureDimensions(line)); put(textureDimensions(layers).y); put(textureNumLayers(layers)); put(textureDimensions(volume).z);`,
    {
      groups: 1,
      prepare(device) {
        const layers = texture(device, 'r32uint', [4, 8, 3], { ...storable(), mipLevelCount: 2 });
        const resources = [
          texture(device, 'r32uint', [16], { ...storable(), dimension: '1d' }).createView(),
          layers.createView({ baseMipLevel: 1, baseArrayLayer: 1 }),
          texture(device, 'r32uint', [2, 4, 2], { ...storable(), dimension: '3d' }).createView(),
          texture(device, 'rg32uint', [2, 4], storable()).createView(),
        ];
        return { resources };
      },
    },
  );

const copies = () => ({
  label: 'copies',
  code: `@group(0) @binding(0) var<storage, read_write> out: array<u32>;
@group(0) @binding(1) var image: texture_2d_array<u32>;
@compute @workgroup_size(8, 8, 3) fn main(@builtin(local_invocation_id) id: vec3u, @builtin(local_invocation_index) t: u32) {
  out[t] = pack4xU8(textureLoad(image, id.xy, id.z, 0));
}`,
  words: 1536,
  prepare(device, encoder, output) {
    const image = texture(device, 'rgba8uint', [8, 8, 3], { mipLevelCount: 2 });
    const other = texture(device, 'rgba8uint', [8, 8, 4], { mipLevelCount: 2 });
    const buffer = device.createBuffer({ size: 4096, usage: GPUBufferUsage.COPY_SRC | GPUBufferUsage.COPY_DST });
    device.queue.writeBuffer(buffer, 0, randomWords(1024, 4));
    const packed = { offset: 6, bytesPerRow: 14, rowsPerImage: 3 };
    device.queue.writeTexture(
      { texture: image, origin: { x: 5, z: 1 } },
      new Uint8Array(ANY_BITS.buffer, 9),
      packed,
      [3, 2, 2],
    );
    device.queue.writeTexture({ texture: image, origin: [0, 7] }, FLOAT_BITS.buffer, {}, { width: 4 });
    const rows = { offset: 8, bytesPerRow: ROW_BYTES, rowsPerImage: 4 };
    encoder.copyBufferToTexture({ buffer, ...rows }, { texture: image, origin: [1, 2, 1] }, [3, 3, 2]);
    const from = { texture: other, mipLevel: 1, origin: [1, 0, 2] };
    encoder.copyTextureToTexture(
      from,
      { texture: image, origin: [4, 4, 0] },
      { width: 3, height: 4, depthOrArrayLayers: 2 },
    );
    encoder.copyTextureToTexture({ texture: other }, { texture: image, mipLevel: 1, origin: [1, 1, 1] }, [2, 2]);
    const after = () =>
      encoder.copyTextureToBuffer(
        { texture: image, mipLevel: 1, origin: [0, 1, 1] },
        { buffer: output, ...rows, offset: 1028 },
        [4, 3, 2],
      );
    return { resources: [image.createView()], after };
  },
});

const family = (orders, kinds) => orders.flatMap((order) => kinds.map((kind) => order + kind));
const [BYTES, SHORTS, WORDS] = [
  ['8unorm', '8snorm', '8uint', '8sint'],
  ['16uint', '16sint', '16float'],
  ['32uint', '32sint', '32float'],
];
const STORABLE = [...family(['rgba'], [...BYTES, ...SHORTS]), ...family(['r', 'rg', 'rgba'], WORDS)];
const LOADABLE = [...family(['r', 'rg'], [...BYTES, ...SHORTS]), 'bgra8unorm', 'rgba8unorm-srgb', 'bgra8unorm-srgb'];

export const textureCases = () => [
  ...[...STORABLE, ...LOADABLE].map(loaded),
  ...STORABLE.map(stored),
  shapes(),
  storageShapes(),
  copies(),
];
