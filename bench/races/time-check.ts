/** `time-check.ts TRACE`: runs all of `check` several times in one new process, and prints what that took. */
import { APIS } from '../../main/drivers/drivers.ts';
import { findingsFor } from '../../main/engine/drivers.ts';
import { Catalog } from '../../main/trace/catalog.ts';
import { gatherFindings } from '../../main/analysis/findings/gather.ts';
import { median } from '../../main/analysis/statistics.ts';
import { RECORDING } from '../../main/trace/runs.ts';
import { Trace } from '../../main/trace/trace.ts';

export interface CheckTimes {
  /** With parsing and compiling the kernel, and before the JIT has seen any of it. */
  readonly coldMs: number;
  readonly warmMs: number;
  /** By how much the first run raised the process's peak. */
  readonly grownMiB: number;
}

const catalog = new Catalog(Trace.open(process.argv[2] ?? ''), APIS);
const apiFindings = await findingsFor(catalog.api.name);
const job = { signal: new AbortController().signal, progress(): void {} };

async function timeCheck(): Promise<number> {
  const start = performance.now();
  const { findings, unchecked } = await gatherFindings(
    catalog,
    apiFindings,
    { run: RECORDING, layouts: {}, suppressions: [], full: true },
    job,
  );
  if (findings.length + unchecked.length > 0) throw new Error(JSON.stringify([findings, unchecked]));
  return performance.now() - start;
}

const before = process.resourceUsage().maxRSS;
const coldMs = await timeCheck();
const grownMiB = (process.resourceUsage().maxRSS - before) / 1024;
const later: number[] = [];
for (let i = 0; i < 9; i++) later.push(await timeCheck());
console.log(JSON.stringify({ coldMs, warmMs: median(later.slice(2)), grownMiB } satisfies CheckTimes));
