import { spawnSync } from 'node:child_process';
import { builtScript } from '../main/host/paths.ts';
import { judged, median, ms, report, rounds } from './harness.ts';

const ROUNDS = 31;

/** A preload or extra certificates would add the same to both, and flatter the ratio. */
const env = { ...process.env, NODE_OPTIONS: undefined, NODE_EXTRA_CA_CERTS: undefined };

function timeNode(...args: string[]): number {
  const start = performance.now();
  const { status } = spawnSync(process.execPath, args, { env, stdio: 'ignore' });
  if (status !== 0) throw new Error(`node ${args.join(' ')} ended with ${status}.`);
  return performance.now() - start;
}

export function startUp(): void {
  const pairs = rounds(ROUNDS, () => ({ bare: timeNode('-e', '0'), own: timeNode(builtScript('cli'), '--version') }));
  const [bare, own] = [median(pairs.map((pair) => pair.bare)), median(pairs.map((pair) => pair.own))];
  report(
    'Start-up',
    ['Command', 'Time', 'Bare Node', 'Ratio', 'Target'],
    [['kernelscope --version', ms(own), ms(bare), ...judged(own / bare, { atMost: 3 })]],
  );
}
