/** `uncoalesced-access`, `bank-conflict`, `divergent-branch` and `atomic-contention`, from counts of whole warps. */
import type { FindingKind } from '../../../../shared/findings.ts';
import { formatCount } from '../../../../shared/format.ts';
import { idleByFork, WARP, type SiteCount, type WarpCounter } from '../../execution/warp-counts.ts';
import { groupedBy, type Examined } from './examined.ts';

/** A smaller launch takes about as long as an empty one. */
export const LEAST_THREADS = 4096;
/** Of all that the kernel asks of that resource. */
const LARGE_SHARE = 1 / 3;
/** A GPU issues about this many of a warp's operations in the time of a sector, a bank's cycle or an atomic. */
const OPERATIONS_EACH = 4;

export const WASTE_REMEDIES = {
  'uncoalesced-access':
    'Let neighbouring threads touch neighbouring elements: swap the axes of the index, keep each field in an array of its own, or go through a tile in workgroup memory.',
  'bank-conflict': 'Make the stride between neighbouring threads odd, as by padding each row with one element.',
  'atomic-contention': 'Combine them first, in workgroup memory or across the subgroup, and update the buffer once.',
  'divergent-branch':
    'Give the same kind and amount of work to 32 neighbouring threads, as by branching on the workgroup or sorting the work first.',
} satisfies Partial<Record<FindingKind, string>>;

interface Resource {
  readonly kind: keyof typeof WASTE_REMEDIES;
  /** What is counted. */
  readonly unit: string;
  isFor(count: SiteCount): boolean;
  asked(count: SiteCount): number;
  wasted(count: SiteCount): number;
  /** For one request of a warp. */
  describe(asked: string, enough: string): string;
}

const byCost = { asked: ({ cost }: SiteCount) => cost, wasted: ({ cost, least }: SiteCount) => cost - least };

const RESOURCES: readonly Resource[] = [
  {
    ...byCost,
    kind: 'uncoalesced-access',
    unit: 'sectors',
    isFor: ({ site }) => site.memory?.space === 'storage' && site.kind !== 'update',
    describe: (asked, enough) => `touches ${asked} sectors of 32 bytes where ${enough} would hold its values`,
  },
  {
    ...byCost,
    kind: 'bank-conflict',
    unit: 'workgroup memory cycles',
    isFor: ({ site }) => site.memory?.space === 'workgroup',
    describe: (asked, enough) =>
      `takes ${asked} cycles where ${enough} would do, since words that are a multiple of 32 apart share a bank`,
  },
  {
    kind: 'atomic-contention',
    unit: 'atomics',
    isFor: ({ site }) => site.memory?.space === 'storage' && site.kind === 'update',
    asked: ({ accesses }) => accesses,
    wasted: ({ contended }) => contended,
    describe: (asked, enough) => `makes ${asked} updates of ${enough} addresses, which then queue`,
  },
];

const sumOf = <T>(items: readonly T[], of: (item: T) => number): number =>
  items.reduce((sum, item) => sum + of(item), 0);
const percent = (share: number): string => `${Math.round(100 * share)}%`;
const COUNTED = 'Counted on the CPU for warps of 32, not timed.';

function reportAccesses(examined: Examined, counts: readonly SiteCount[], resource: Resource, issued: number): void {
  const total = sumOf(counts, resource.asked);
  for (const onLine of groupedBy(counts, ({ site }) => examined.locate(site.span).line).values()) {
    const wasted = sumOf(onLine, resource.wasted);
    if (wasted < LARGE_SHARE * total || OPERATIONS_EACH * wasted < issued) continue;
    const worst = onLine.reduce((a, b) => (resource.wasted(b) > resource.wasted(a) ? b : a));
    const { site, requests } = worst;
    const each = (count: number): string => String(Number((count / requests).toFixed(1)));
    const [asked, enough] = [each(resource.asked(worst)), each(resource.asked(worst) - resource.wasted(worst))];
    examined.report({
      kind: resource.kind,
      severity: 'note',
      memory: site.memory,
      variable: site.name,
      spans: examined.spansOf([site]),
      example: () => ({
        message: `At ${examined.quote(site.span)}, a warp ${resource.describe(asked, enough)}. The line wastes ${percent(wasted / total)} of the kernel's ${resource.unit}. ${WASTE_REMEDIES[resource.kind]} ${COUNTED}`,
        facts: [
          [`A warp's ${resource.unit}`, asked],
          ['Needed', enough],
          ["Of the kernel's, wasted", percent(wasted / total)],
        ],
      }),
    });
  }
}

export function reportWaste(examined: Examined, { sites, stretches }: WarpCounter): void {
  const issued = sumOf(stretches, ({ issued: times, stretch }) => times * stretch.arithmetic.length);
  const touched = sites.filter(({ requests }) => requests > 0);
  for (const resource of RESOURCES) reportAccesses(examined, touched.filter(resource.isFor), resource, issued);

  const [worst] = [...idleByFork(stretches)].sort((a, b) => b[1] - a[1]);
  const [span, idle = 0] = worst ?? [];
  const traffic = OPERATIONS_EACH * sumOf(touched, ({ cost }) => cost);
  if (!span || idle < LARGE_SHARE * WARP * issued || idle < WARP * traffic) return;
  const share = percent(idle / (WARP * issued));
  examined.report({
    kind: 'divergent-branch',
    severity: 'note',
    memory: null,
    variable: null,
    spans: [span],
    example: () => ({
      message: `A warp's threads part at ${examined.quote(span)}, and wait for each other through ${share} of the kernel's operations. ${WASTE_REMEDIES['divergent-branch']} ${COUNTED}`,
      facts: [
        ['Operations sat out', formatCount(Math.round(idle))],
        ["Of the kernel's", share],
      ],
    }),
  });
}
