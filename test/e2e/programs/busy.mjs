// Launches for ever, so that it can be killed at any time.
import { buffer, INCREMENT, kernel, run } from './gpu.mjs';

const increment = kernel('increment', INCREMENT, [buffer('counter', Uint32Array.of(0))]);
for (let launches = 1; ; launches++) {
  await run((pass) => increment(pass).dispatchWorkgroups(1));
  if (launches === 50) console.log('well under way');
  await new Promise((resolve) => setTimeout(resolve, 5));
}
