// node one-launch.mjs CODE WORKGROUPS INPUT_FLOATS OUTPUT_FLOATS
import { buffer, compute, kernel, read } from '../../resources/examples/gpu.mjs';

const [workgroups, inputs, outputs] = process.argv.slice(3).map(Number);
const source = buffer(
  'source',
  Float32Array.from({ length: inputs }, (_, i) => i % 97),
);
const sink = buffer('sink', 4 * outputs);
const start = performance.now();
compute((pass) => kernel('main', process.argv[2])(pass, source, sink).dispatchWorkgroups(workgroups));
await read(sink, Float32Array);
console.log(JSON.stringify({ phaseMs: performance.now() - start }));
