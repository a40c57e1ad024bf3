// Launch 0 runs. Launch 2 is refused, and takes launch 1 with it. One more is never submitted.
import { buffer, device, encode, INCREMENT, kernel, run } from './gpu.mjs';

const increment = kernel('increment', INCREMENT, [buffer('counter', Uint32Array.of(0))]);
await run((pass) => increment(pass).dispatchWorkgroups(1));
await run((pass) => {
  increment(pass).dispatchWorkgroups(1);
  pass.dispatchWorkgroups(device.limits.maxComputeWorkgroupsPerDimension + 1);
});
encode((pass) => increment(pass).dispatchWorkgroups(1));
