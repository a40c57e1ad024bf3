/**
 * Whether what lies past a matrix's edge counts for nothing. Each is given a kernel in which every such access
 * leaves its buffer, and says what is in doubt.
 */
import type { Scalar } from '../../../shared/data-type.ts';
import { READ_SCALAR, viewOf } from '../../../shared/scalars.ts';
import type { AccessSite, Memory } from '../../ir/lowered/program.ts';
import type { Stray } from '../../simulator/host.ts';
import type { LaunchRun } from '../../simulator/launch-run.ts';
import { bytesIn, type Trial } from '../execution/trial.ts';
import { differingWords, extremesFor, scalarOf, WORD } from './neutral-value.ts';
import { leaveSame } from './outputs.ts';
import { isRead, sitesInBuffers } from './touches.ts';
import { lineOf } from './workbench.ts';

/** Of a step's size, for rounding. */
const UNEVENNESS = 1e-3;

/** Whether some output moves in even steps over three runs. A minimum or a maximum that the padding wins does too, from zero. */
function movesEvenly(trial: Trial, runs: readonly LaunchRun[]): boolean {
  return sitesInBuffers(trial)
    .filter((site) => !isRead(site))
    .some((store) => {
      const all = runs.map((run) => bytesIn(run, store.memory as Memory));
      const [read, length] = [READ_SCALAR[scalarOf(trial, store) as Scalar], all[0]?.length ?? 0];
      return differingWords(all, 0, length - (length % WORD)).some((at) => {
        const [a = 0, b = 0, c = 0] = all.map((bytes) => Number(read(viewOf(bytes), at)));
        return a !== 0 && Math.abs(c - b - (b - a)) < UNEVENNESS * Math.abs(b - a);
      });
    });
}

/** Zero is right where the value is discarded, or only meets the padding of another read, in a product that is added up. */
export function doubtPadding(trial: Trial): string | undefined {
  const giving = (site: AccessSite, own: number, others: (at: AccessSite) => number): LaunchRun =>
    trial.run({ strayValue: (at) => (at === site ? own : others(at)) });
  const counts = (site: AccessSite, others: (at: AccessSite) => number): boolean => {
    const [high, , low] = extremesFor(trial, site);
    const zero = giving(site, 0, others);
    return [high, low].some((value) => !leaveSame(zero, giving(site, value, others)));
  };
  const isAddedUp = (site: AccessSite): boolean =>
    movesEvenly(
      trial,
      [0, 1, 2].map((value) => giving(site, value, () => 1)),
    );
  const doubted = Array.from(trial.run().host.strays.values(), ({ site }) => site)
    .filter(isRead)
    .find((site) => counts(site, () => 0) || (counts(site, (at) => extremesFor(trial, at)[0]) && !isAddedUp(site)));
  return (
    doubted &&
    `What line ${lineOf(trial.program.kernel, doubted.span)} reads past the edge counts in the output, and not just in a sum of products: zero is right only if it changes nothing there.`
  );
}

/** With room for a spare thread's writes, they are zeros, or a bias that the tiles' data does not change. */
export function doubtSkippedWrites(trial: Trial): string | undefined {
  const strays = [...trial.run().host.strays.values()];
  const bytesOf = ({ memory }: AccessSite): Uint8Array => trial.inputs.bound.get(memory?.id ?? -1) as Uint8Array;
  const zeroed = strays
    .filter(({ site }) => isRead(site) && site.loop !== null)
    .map(({ site }) => [site.memory?.id ?? -1, new Uint8Array(bytesOf(site).length)] as const);
  const isPadding = ({ site, highest, limit }: Stray): boolean => {
    const [memory, bytes] = [site.memory as Memory, bytesOf(site)];
    const roomy = new Uint8Array(bytes.length * Math.ceil((highest + 1) / limit));
    roomy.set(bytes);
    const runWith = (inputs: typeof zeroed): LaunchRun =>
      trial.aside({ bound: new Map([...trial.inputs.bound, ...inputs, [memory.id, roomy]]) }).run();
    const pastEnd = (run: LaunchRun): Uint8Array => bytesIn(run, memory).subarray(bytes.length);
    const run = runWith([]);
    if (run.host.strays.has(site.id)) return false;
    const isBlank = pastEnd(run).every((byte) => byte === 0);
    return isBlank || (zeroed.length > 0 && Buffer.compare(pastEnd(run), pastEnd(runWith(zeroed))) === 0);
  };
  const doubted = strays.find((stray) => !isRead(stray.site) && !isPadding(stray));
  return (
    doubted &&
    `What line ${lineOf(trial.program.kernel, doubted.site.span)} writes past the edge is not known to be mere padding: the index may be wrong, or ${doubted.site.name} too small.`
  );
}
