/** What the Vulkan layer costs. GFXReconstruct's capture is measured too, where its layer is installed. */
import { spawnSync } from 'node:child_process';
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { gpuEnvironment } from '../../main/host/adapters.ts';
import { builtScript, packageRoot } from '../../main/host/paths.ts';
import { ensureTestTools } from '../../scripts/test-tools.ts';
import { compileC, compileKernel } from '../../test/vulkan/compile.ts';
import { judged, median, ms, report, rounds, scratch, type Measured, SHRINK } from '../harness.ts';

type Load = readonly [kernel: string, count: number, perSubmit: number, perWait: number];

const ROUNDS = 5;
const NOISE = 0.3;
/** `KERNELSCOPE_SHRINK=20` suits a software driver. */
const PAIRS: Load = ['pairs', 10 * Math.ceil(20 / SHRINK), 10, 10];
const TINY: Readonly<Record<string, Load>> = {
  '1,000 to a submit': ['add', 20_000, 1000, 1000],
  'a submit each': ['add', 20_000, 1, 100],
};

const capture = join(scratch, 'peer.gfxr');
const PEER = {
  VK_INSTANCE_LAYERS: 'VK_LAYER_LUNARG_gfxreconstruct',
  GFXRECON_CAPTURE_FILE: capture,
  GFXRECON_CAPTURE_FILE_TIMESTAMP: 'false',
};
const RECORD = [process.execPath, builtScript('cli'), 'record', '--force', '-o', 'bench.ktrace'];
const environment = { ...process.env, ...(await gpuEnvironment()) };

function measure(before: readonly string[], args: readonly (string | number)[], variables = {}): Measured {
  const program = compileC(join(import.meta.dirname, 'launches.c'), scratch, '-O2');
  const [file = '', ...rest] = [...before, program, ...args.map(String)];
  const { status, stderr } = spawnSync(file, rest, {
    cwd: scratch,
    env: { ...environment, ...variables },
    encoding: 'utf8',
  });
  if (status !== 0 || /not copied for|is missing|Incomplete/.test(stderr))
    throw new Error(`${args.join(' ')}:\n${stderr}`);
  return JSON.parse(/\{"phaseMs.*\}/.exec(stderr)?.[0] ?? '') as Measured;
}

/** In turn, so that a change in the machine's load falls on all. */
function medians(load: Load): Record<'plain' | 'peer' | 'light' | 'byHand' | 'full', number> {
  rmSync(capture, { force: true });
  const all = rounds(ROUNDS, () => ({
    plain: measure([], load),
    peer: measure([], load, PEER),
    light: measure([...RECORD, '--light', '--'], load),
    byHand: measure([], [...load, 'by-hand']),
    full: measure([...RECORD, '--'], load),
  }));
  const of = (key: keyof (typeof all)[number]): number => median(all.map((round) => round[key].phaseMs));
  return {
    plain: of('plain'),
    peer: existsSync(capture) ? of('peer') : NaN,
    light: of('light'),
    byHand: of('byHand'),
    full: of('full'),
  };
}

function row(name: string, against: string, baseline: number, recorded: number, atMost: number): string[] {
  if (Number.isNaN(baseline)) return [name, against, 'not installed', ms(recorded), '', ''];
  return [name, against, ms(baseline), ms(recorded), ...judged(recorded / baseline, { atMost })];
}

export function vulkanRecording(): void {
  ensureTestTools();
  for (const kernel of ['bench/vulkan/pairs.comp', 'test/vulkan/kernels/add.comp'])
    compileKernel(join(packageRoot, kernel), scratch);
  const pairs = medians(PAIRS);
  const rows = [
    row('All pairs of 9,261 particles, --light', 'unrecorded', pairs.plain, pairs.light, 1.1),
    row('All pairs of 9,261 particles', 'by hand', pairs.byHand, pairs.full, 2),
    ...Object.entries(TINY).flatMap(([style, load]) => {
      const { plain, peer, light, byHand, full } = medians(load);
      const name = `20,000 tiny launches, ${style}`;
      return [
        // A software driver's own time varies by more than either adds.
        peer - plain < NOISE * plain
          ? [`${name}, added by --light`, 'added by GFXReconstruct', 'within noise', '', '', '']
          : row(`${name}, added by --light`, 'added by GFXReconstruct', peer - plain, light - plain, 0.5),
        row(name, 'by hand', byHand, full, 2),
      ];
    }),
  ];
  report(
    "Recording Vulkan: the program's GPU phase, medians",
    ['Program', 'Against', 'Baseline', 'Recorded', 'Ratio', 'Target'],
    rows,
    2,
  );

  const [few = 0, many = 0] = [20_000, 200_000].map(
    (count) => measure([...RECORD, '--'], ['add', count, 1000, 1000]).peakMiB,
  );
  const peaks = [few.toFixed(0), many.toFixed(0), ...judged(many / few, { atMost: 1.25 })];
  report(
    "Recording Vulkan: the program's peak resident MiB",
    ['20,000 launches', '200,000 launches', 'Growth', 'Target'],
    [peaks],
    0,
  );
}
