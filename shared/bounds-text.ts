/** How the terminal and the app word a kernel's bound. */
import { ROOFS, type Bound, type Compiled, type Diagnosis, type Evidence, type Roof, type Roofs } from './bounds.ts';
import { formatBytes, formatDuration, plural } from './format.ts';

export const BOUND_TITLES: Readonly<Record<Bound, string>> = {
  memory: 'memory',
  arithmetic: 'arithmetic',
  'workgroup-memory': 'workgroup memory',
  atomics: 'atomics',
  'launch-overhead': 'launch overhead',
  'small-grid': 'too small a grid',
};

const PREFIXES = ['', 'k', 'M', 'G', 'T', 'P'];

export function formatShare(share: number): string {
  return share > 0 && share < 0.005 ? '<1%' : `${Math.round(100 * share)}%`;
}

/** In powers of 1,000, as `4.1 GB` or `17 G lines`. */
export function formatAmount(value: number, unit: string): string {
  const rounded = Number(value.toPrecision(3));
  const power = Math.min(PREFIXES.length - 1, Math.max(0, Math.floor(Math.log10(rounded) / 3)));
  const isSymbol = power === 0 || /^(B|FLOP)/.test(unit);
  return `${Number((rounded / 1000 ** power).toPrecision(3))} ${PREFIXES[power]}${isSymbol ? '' : ' '}${unit}`;
}

export function formatRoof({ perSecond }: Roofs, roof: Roof): string {
  return formatAmount(perSecond[roof], `${ROOFS[roof].unit}/s`);
}

/** A multiply-add is one operation. */
export function peakFlops({ perSecond }: Roofs): number {
  return 2 * perSecond.operations;
}

export function describeRoofs(roofs: Roofs): string {
  const rates = `${formatRoof(roofs, 'deviceMemory')} and ${formatAmount(peakFlops(roofs), 'FLOP/s')}`;
  return `Built-in kernels on ${roofs.backend} measured ${rates}. An empty launch takes ${formatDuration(roofs.launchNs)}.`;
}

/** For a table's cell. */
export function briefBound({ bound, evidence }: Partial<Diagnosis>): string {
  if (!bound) return evidence ? 'none named' : 'not counted';
  return `${BOUND_TITLES[bound]}${evidence?.nearness ? `, ${formatShare(evidence.nearness)}` : ''}`;
}

function describeCompiled({ registers, localBytes, occupancy }: Compiled): string[] {
  return [
    ...(registers === null ? [] : [plural(registers, 'register')]),
    ...(localBytes === null
      ? []
      : [localBytes > 0 ? `${formatBytes(localBytes)} of spills and arrays a thread` : 'no spills']),
    ...(occupancy === null ? [] : [`occupancy up to ${formatShare(occupancy)}`]),
  ];
}

/** Each kind of figure under the word for how it was got. */
export function labelledFigures(evidence: Evidence, compiled?: Compiled | null): [label: string, figures: string][] {
  const { launch, ns, threads, operations, flops, bytes, intensity, bytesPerSecond, flopsPerSecond } = evidence;
  const told = compiled ? describeCompiled(compiled) : [];
  const rows = {
    Measured: [`${formatDuration(ns)} for launch ${launch}`],
    'Counted, scaled up': [
      plural(threads, 'thread'),
      formatAmount(operations, 'operations'),
      formatAmount(flops, 'FLOP'),
      formatAmount(bytes, 'B'),
    ],
    Derived: [
      ...(intensity === null ? [] : [`${Number(intensity.toPrecision(3))} FLOP/B`]),
      formatAmount(bytesPerSecond, 'B/s'),
      formatAmount(flopsPerSecond, 'FLOP/s'),
    ],
    'From the driver': told,
  };
  return Object.entries(rows).flatMap(([label, figures]) => (figures.length > 0 ? [[label, figures.join(', ')]] : []));
}
