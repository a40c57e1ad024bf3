/** Whether `profile` names the right bound and the right line, for kernels whose bounds are known. */
import { ROOF_NAMES, ROOFS, type Bound } from '../shared/bounds.ts';
import { formatRoof, formatShare } from '../shared/bounds-text.ts';
import { formatCount, formatDuration } from '../shared/format.ts';
import type { Profile } from '../shared/profile.ts';
import { hasCuda } from './cuda/has-cuda.ts';
import { kernelscope, kernelSet, report, runRecorded } from './harness.ts';

const SIDE = 4096;

export async function knownBounds(): Promise<void> {
  if (runRecorded(['tiny-launches.mjs', 1, 'one-pass', 1]).run.devices[0]?.adapter.software)
    return console.log('\nBounds: skipped. They need a GPU.');
  const known = await kernelSet<{ bound: Bound; blamed?: string }>('bound', SIDE);
  const { trace } = runRecorded(['launch-each.mjs', 'bound', SIDE], ['--light']);
  const backends = hasCuda('Bounds on cuda') ? 'webgpu,cuda' : 'webgpu';
  const profile = kernelscope<Profile>('profile', trace, '--backend', backends, '--repeat', 5, '--allow-unchecked');

  const measured = profile.backends.flatMap(({ roofs }) => roofs ?? []);
  report(
    'Roofs',
    ['Roof', ...measured.map(({ backend }) => backend)],
    [
      ...ROOF_NAMES.map((roof) => [ROOFS[roof].title, ...measured.map((roofs) => formatRoof(roofs, roof))]),
      ['an empty launch', ...measured.map(({ launchNs }) => formatDuration(launchNs))],
      ['threads to be busy', ...measured.map(({ fullThreads }) => formatCount(fullThreads))],
    ],
  );
  const rows = profile.kernels.map(({ name, backend, bound, evidence, medianNs }) => {
    const { bound: expected, blamed } = known[name] ?? {};
    const isBlamed = blamed === undefined || !!evidence?.lines[0]?.text.includes(blamed);
    if (bound !== expected || !isBlamed) process.exitCode = 1;
    const nearest = evidence?.uses
      .slice(0, 3)
      .map(({ roof, share }) => `${ROOFS[roof].title} ${formatShare(share ?? NaN)}`);
    return [
      ...[name, backend, `${bound ?? 'none'}${bound === expected ? '' : `, MISSED ${expected}`}`],
      ...[
        blamed === undefined ? '' : isBlamed ? 'right' : 'MISSED',
        nearest?.join(', ') ?? '',
        formatDuration(medianNs),
      ],
    ];
  });
  report(`Bounds, at size ${SIDE}`, ['Kernel', 'Backend', 'Bound', 'Top line', 'Nearest roofs', 'Time'], rows, 5);
}
