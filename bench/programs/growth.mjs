// node growth.mjs SHAPE N
// Programs of about N commands on a few buffers, in which each launch has a long history behind it.
import { buffer, compute, device, kernel, read, submit } from '../../resources/examples/gpu.mjs';

const [shape, n] = [process.argv[2], Number(process.argv[3])];
const { queue } = device;
const SLOT = 256;

const summing = (types, statement) =>
  kernel(
    'sum',
    `${types}
@group(0) @binding(0) var<storage, read_write> total: u32;
@group(0) @binding(1) var<storage> items: array<Item>;
@compute @workgroup_size(1) fn main(@builtin(local_invocation_index) i: u32) { ${statement} }`,
  );
const sumWords = summing('alias Item = u32;', 'total += items[i];');
const sumStructs = summing('struct Item { at: vec3u, mass: u32 }', 'total += items[i].mass;');
const total = buffer('total', 4);
const launch = (items, sum = sumWords) => compute((pass) => sum(pass, total, items).dispatchWorkgroups(1));
const upload = (target, offset, value) => queue.writeBuffer(target, offset, Uint32Array.of(value));
const copy = (from, to) => submit((encoder) => encoder.copyBufferToBuffer(from, 0, to, 0, from.size));
/** Visits every index once, in no order. */
const scattered = (i) => (i * 7919) % n;

/** Takes N steps, and ends every tenth with `tenth`. */
async function steps(step, tenth) {
  for (let i = 0; i < n; i++) {
    step(i);
    if (i % 10 === 9) await tenth(i);
    if (i % 100 === 99) await queue.onSubmittedWorkDone();
  }
}

await {
  'many-uploads'() {
    const items = buffer('items', 4 * n);
    return steps(
      (i) => upload(items, 4 * i, i + 1),
      () => launch(items),
    );
  },
  'copy-chain'() {
    const [items, spare] = [buffer('items', new Uint32Array(64).fill(7)), buffer('spare', 256)];
    return steps(
      () => [copy(items, spare), copy(spare, items)],
      () => launch(items),
    );
  },
  // The chain runs between buffers that no launch binds.
  'side-chain'() {
    const [items, spare, shown] = [
      buffer('items', new Uint32Array(64).fill(7)),
      buffer('spare', 256),
      buffer('shown', 256),
    ];
    return steps(
      () => [copy(items, spare), copy(spare, items)],
      () => [copy(items, shown), launch(shown)],
    );
  },
  // Padded elements, which the layout check looks at, arrive in no order and through a copy.
  'scattered-structs'() {
    const [staged, items] = [buffer('staged', 32 * n), buffer('items', 32 * n)];
    return steps(
      (i) => queue.writeBuffer(staged, 32 * scattered(i), Uint32Array.of(i, i, i, i + 1)),
      () => [copy(staged, items), launch(items, sumStructs)],
    );
  },
  // Each launch binds a slot of its own, which was filled at the start.
  slots() {
    const items = buffer('items', SLOT * n);
    for (let i = 0; i < n; i++) upload(items, SLOT * i, i + 1);
    return steps(
      (i) => i % 4 === 0 && launch({ buffer: items, offset: SLOT * i, size: 16 }),
      () => undefined,
    );
  },
  // One submit, in which each launch is encoded before the uploads of all later entries.
  ring() {
    const items = buffer('items', new Uint32Array(n));
    compute((pass) => {
      for (let i = 0; i < n; i++) {
        upload(items, 4 * i, i + 1);
        if (i % 10 === 9) sumWords(pass, total, items).dispatchWorkgroups(1);
      }
    });
  },
}[shape]();
console.log(JSON.stringify({ total: (await read(total, Uint32Array))[0], phaseMs: performance.now() }));
