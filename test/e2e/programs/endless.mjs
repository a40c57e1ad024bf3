import { buffer, INCREMENT, kernel, run } from './gpu.mjs';

const increment = kernel('increment', INCREMENT, [buffer('counter', Uint32Array.of(41))]);
await run((pass) => increment(pass).dispatchWorkgroups(1));
console.log('launched once');
console.error('now waiting for ever');
setInterval(() => {}, 1000);
