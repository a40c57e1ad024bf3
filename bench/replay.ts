import { Trace } from '../main/trace/trace.ts';
import { formatCount } from '../shared/format.ts';
import { judged, kernelscope, median, ms, report, rounds, runPlain, runRecorded, type Program } from './harness.ts';

const LAUNCHES = 20_000;

/** Each program starts its clock after its first wait, which ends its warm-up. */
function warmUpNs(path: string, run: number): number {
  const trace = Trace.open(path);
  const firstWait = "SELECT min(time_ns + duration_ns) FROM calls WHERE run = ? AND name = 'onSubmittedWorkDone'";
  const ns = trace.value<number | null>(firstWait, run);
  trace.close();
  return ns ?? NaN;
}

function replayRow(name: string, program: Program): string[] {
  const { trace } = runRecorded(program, ['--light']);
  const samples = rounds(5, () => {
    const plainMs = runPlain(program).phaseMs;
    const start = performance.now();
    const { run, durationNs } = kernelscope<{ run: number; durationNs: number }>(
      'replay',
      trace,
      '--light',
      '--allow-unchecked',
    );
    const commandMs = performance.now() - start;
    return { plainMs, replayMs: (durationNs - warmUpNs(trace, run)) / 1e6, commandMs };
  });
  const [plain = NaN, replayed = NaN, command = NaN] = (['plainMs', 'replayMs', 'commandMs'] as const).map((key) =>
    median(samples.map((sample) => sample[key])),
  );
  return [name, ms(plain), ms(replayed), ...judged(replayed / plain, { atMost: 1.2 }), ms(command)];
}

export function replaySpeed(): void {
  const rows = [
    replayRow('SPH, 1,728 particles', ['sph.mjs', 12]),
    ...['one-pass', 'pass-each', 'submit-each'].map((style) =>
      replayRow(`${formatCount(LAUNCHES)} tiny launches, ${style}`, ['tiny-launches.mjs', LAUNCHES, style, LAUNCHES]),
    ),
  ];
  const head = ['Program', 'Its GPU phase', "The replay's", 'Ratio', 'Target', 'The whole command'];
  report('Replay that keeps no contents, medians', head, rows);
}
