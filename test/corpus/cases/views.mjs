// Untyped buffers, seen as several types at offsets that only the launch knows.
const input = Uint32Array.from({ length: 64 }, (_, i) => 0x3c003c00 + 0x01010101 * (i % 5) + i);

const kernel = (declarations, body, directives = '') => `${directives} requires buffer_view;
@group(0) @binding(0) var<storage, read_write> out: buffer;
${declarations}
@compute @workgroup_size(4) fn main(@builtin(local_invocation_index) i: u32) {
  let mine = bufferArrayView<array<u32>>(&out, 64 * i, 64);
  ${body}
}`;

const STORED = '@group(0) @binding(1) var<storage> raw: buffer;';

export const viewCases = () =>
  [
    {
      label: 'views of several types',
      code: kernel(
        `${STORED}
struct Item { id: i32, at: vec3f, list: array<vec2u, 2> }
struct Items { count: u32, all: array<vec2u> }`,
        `let item = *bufferView<Item>(&raw, 48 * i);
  mine[0] = u32(item.id) + item.list[i % 2].y;
  *bufferView<vec3f>(&out, 64 * i + 16) = item.at;
  (*bufferView<vec4u>(&out, 64 * i + 32))[i] = bufferView<array<u32, 4>>(&raw, i32(4 * i))[3 - i];
  // Offsets and sizes are rounded down.
  mine[1] = bufferView<vec2u>(&raw, 8 + 3 * i).y;
  mine[2] = arrayLength(bufferArrayView<array<vec2u>>(&raw, 16, 16 + 5 * i));
  let items = bufferView<Items>(&raw, 8 * i);
  mine[3] = arrayLength(&items.all) + items.all[i].x + items.count;
  mine[12] = bufferLength(&raw) + bufferLength(&out);
  mine[13] = bitcast<u32>(bufferView<mat2x2f>(&raw, 8 * i)[i / 2][i % 2]);`,
      ),
    },
    {
      label: 'views through parameters',
      code: kernel(
        `@group(0) @binding(1) var<storage> raw: buffer<128>;
fn ofAny(p: ptr<storage, buffer>) -> u32 { return bufferLength(p) + 1000 * arrayLength(bufferView<array<u32>>(p, 8)); }
fn ofShort(p: ptr<storage, buffer<32>>) -> u32 { return ofAny(p); }
fn last(p: ptr<storage, array<u32>>) -> u32 { return p[arrayLength(p) - 1]; }`,
        `mine[0] = ofAny(&raw);
  mine[1] = ofShort(&raw);
  mine[2] = last(bufferView<array<u32>>(&raw, 4 * i));
  mine[3] = last(bufferArrayView<array<u32>>(&raw, 4 * i, 12));`,
      ),
    },
    {
      label: 'views of uniform and workgroup memory',
      code: kernel(
        '@group(0) @binding(1) var<uniform> raw: buffer<256>; var<workgroup> scratch: buffer<128>;',
        `*bufferView<vec4u>(&scratch, 16 * i) = *bufferView<vec4u>(&raw, 32 * i);
  workgroupBarrier();
  let words = bufferView<array<u32>>(&scratch, 4 * i);
  for (var k = 0u; k < 16; k++) { mine[k] = words[k] + arrayLength(words); }`,
      ),
    },
  ].map((one) => ({ ...one, words: 64, inputs: [input] }));

export const halfViewCases = () => [
  {
    label: 'views of halves',
    code: kernel(
      STORED,
      `let halves = bufferView<array<f16>>(&out, 64 * i + 6);
  for (var k = 0u; k < 5; k++) { halves[k] = *bufferView<f16>(&raw, 2 * (k + i)); }
  mine[8] = bitcast<u32>(bufferView<vec4h>(&raw, 8 * i).zy);`,
      'enable f16;',
    ),
    words: 64,
    inputs: [input],
  },
];
