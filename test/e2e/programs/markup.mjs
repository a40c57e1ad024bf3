// Every label is HTML. The second launch races, so that findings and barriers name them too.
import { buffer, INCREMENT, kernel, run } from './gpu.mjs';

const markup = '<img src=x alt=injected>';
const increment = kernel(markup, `// ${markup}${INCREMENT}`, [buffer(markup, Uint32Array.of(0))]);
await run((pass) => {
  pass.pushDebugGroup(markup);
  increment(pass).dispatchWorkgroups(1);
  pass.dispatchWorkgroups(2);
  pass.popDebugGroup();
});
