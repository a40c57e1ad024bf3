// Preloaded into every process of a measured command.
import { appendFileSync } from 'node:fs';
import { basename } from 'node:path';

function reportExit() {
  const report = {
    script: basename(process.argv[1]),
    peakMiB: process.resourceUsage().maxRSS / 1024,
    exitMs: Date.now(),
  };
  appendFileSync(process.env.BENCH_EXITS, `${JSON.stringify(report)}\n`);
}

process.on('exit', reportExit);
// The process that runs kernels ends by killing itself.
const { kill } = process;
process.kill = (pid, signal) => {
  if (pid === process.pid && signal === 'SIGKILL') reportExit();
  return kill.call(process, pid, signal);
};
