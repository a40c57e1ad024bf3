// Every label is HTML.
import { buffer, INCREMENT, kernel, run } from './gpu.mjs';

const markup = '<img src=x alt=injected>';
const increment = kernel(markup, `// ${markup}${INCREMENT}`, [buffer(markup, Uint32Array.of(0))]);
await run((pass) => {
  pass.pushDebugGroup(markup);
  increment(pass).dispatchWorkgroups(1);
  pass.popDebugGroup();
});
