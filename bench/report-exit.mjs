// Preloaded into every process of a measured command.
import { appendFileSync } from 'node:fs';
import { basename } from 'node:path';

process.on('exit', () => {
  const report = {
    script: basename(process.argv[1]),
    peakMiB: process.resourceUsage().maxRSS / 1024,
    exitMs: Date.now(),
  };
  appendFileSync(process.env.BENCH_EXITS, `${JSON.stringify(report)}\n`);
});
