/** Names what bounds a launch: the roof at whose rate its counted work would take the largest share of its time. */
import { ROOF_NAMES, ROOFS } from '../../../shared/bounds.ts';
import type { Bound, Diagnosis, Roof, Roofs, RoofUse } from '../../../shared/bounds.ts';
import { BOUND_TITLES, formatShare } from '../../../shared/bounds-text.ts';
import type { Finding, FindingKind } from '../../../shared/findings.ts';
import { formatCount, formatDuration } from '../../../shared/format.ts';
import { WASTE_REMEDIES } from '../findings/kernel/waste.ts';
import type { Demand } from './demand.ts';

/** Below this share of the time, a roof is not what the kernel waits for. It is low since the counts err toward too little. */
const NEAR = 1 / 3;
/** Of the time, for an empty launch. */
const MOSTLY = 0.5;
/** Above this the counts cannot be what ran: the driver dropped or merged some. */
const BEYOND = 1.5;
/** It takes this share to name a roof beside such counts, or in a small grid. */
const PLAIN = 0.75;
/** Of the threads that fill the GPU. */
const SMALL_GRID = 0.5;

const REMEDIES: Partial<Record<FindingKind, string>> = {
  ...WASTE_REMEDIES,
  'redundant-access': 'Keep what a loop loads or stores again and again in a local variable.',
};

interface Advice {
  /** The note that says more, where there is one. */
  readonly notes: readonly FindingKind[];
  readonly otherwise: string;
}

const REUSE =
  'Load each value once and reuse it, from a tile in workgroup memory or by giving each thread several outputs.';
const IN_MEMORY: readonly FindingKind[] = ['uncoalesced-access', 'redundant-access'];
const ADVICE: Readonly<Record<Roof, Advice>> = {
  deviceMemory: {
    notes: ['uncoalesced-access'],
    otherwise:
      'Move fewer bytes: use narrower types, or fuse it with the kernel that makes its input or takes its output.',
  },
  sharedCache: { notes: IN_MEMORY, otherwise: REUSE },
  loads: { notes: IN_MEMORY, otherwise: REUSE },
  stores: { notes: IN_MEMORY, otherwise: 'Store each value once, with neighbouring threads at neighbouring elements.' },
  operations: {
    notes: ['divergent-branch'],
    otherwise: 'Only fewer operations will help: compute shared terms once, skip work that cannot matter, or use f16.',
  },
  specialFunctions: {
    notes: ['divergent-branch'],
    otherwise: 'Use fewer divisions, roots and transcendentals: take a reciprocal once, or compare squared lengths.',
  },
  workgroupMemory: {
    notes: ['bank-conflict'],
    otherwise:
      'Keep more in registers: give each thread several outputs, so that each value that it reads serves them all.',
  },
  atomics: { notes: ['atomic-contention'], otherwise: WASTE_REMEDIES['atomic-contention'] },
  atomicQueue: {
    notes: ['atomic-contention'],
    otherwise:
      'Update that address less often: give each workgroup more of the input, or spread the updates over several copies.',
  },
};

interface Judged {
  readonly bound: Bound | null;
  readonly nearness: number | null;
  readonly roof: Roof | null;
  readonly summary: string;
}

function judge({ threads, usesTextures }: Demand, ns: number, roofs: Roofs, uses: readonly RoofUse[]): Judged {
  const shareOf = ({ share }: RoofUse): number => share ?? 0;
  const nearest = uses.find((use) => shareOf(use) <= BEYOND);
  // Data that stays in a cache is faster than device memory, and the caches have their own roofs.
  const beyond = uses.find((use) => shareOf(use) > BEYOND && use.roof !== 'deviceMemory');
  const [roof, share] = [nearest?.roof ?? null, nearest ? shareOf(nearest) : 0];
  const named = (bound: Bound, nearness: number | null, reason: string): Judged => ({
    ...{ bound, nearness, roof: bound === 'launch-overhead' ? null : roof },
    summary: `Bound by ${BOUND_TITLES[bound]}: ${reason}.`,
  });
  const none = (reason: string): Judged => ({
    bound: null,
    nearness: null,
    roof,
    summary: `No bound is named: ${reason}.`,
  });

  const empty = Math.min(1, roofs.launchNs / ns);
  if (empty >= MOSTLY && empty >= share)
    return named(
      'launch-overhead',
      empty,
      `an empty launch takes ${formatDuration(roofs.launchNs)}, and this one ${formatDuration(ns)}`,
    );
  const reached = roof && `${formatShare(share)} of the roof for ${ROOFS[roof].title}`;
  const isSmall = threads < SMALL_GRID * roofs.fullThreads;
  if (roof && share >= (beyond || isSmall ? PLAIN : NEAR))
    return named(
      ROOFS[roof].bound,
      share,
      share > 1 ? `its counts come to ${reached}, which a cache or merged work allows` : `it runs at ${reached}`,
    );
  if (beyond) {
    const counted = `${formatShare(shareOf(beyond))} of the roof for ${ROOFS[beyond.roof].title}`;
    return none(`its counts come to ${counted}, so they are not what the GPU ran. A driver may merge or drop work`);
  }
  if (isSmall) {
    const full = formatCount(Number(roofs.fullThreads.toPrecision(2)));
    return named(
      'small-grid',
      null,
      `it has ${formatCount(threads)} threads, and this GPU needs about ${full} to be busy`,
    );
  }
  const uncounted = `Waits for barriers and for memory${usesTextures ? ', and textures,' : ''} are not counted`;
  return none(`${reached ? `the nearest that it comes is ${reached}` : 'no work was counted'}. ${uncounted}`);
}

function advise({ bound, roof }: Judged, notes: readonly Finding[]): string | null {
  const remedies = (kinds: readonly FindingKind[]): string[] =>
    kinds.flatMap((kind) => (notes.some((note) => note.kind === kind) && REMEDIES[kind]) || []);
  const all = remedies(Object.keys(REMEDIES) as FindingKind[]);
  if (bound === 'launch-overhead')
    return 'Do more in each launch: fuse it with its neighbours, or launch once for many inputs.';
  if (bound === 'small-grid')
    return ["Launch more threads: split each one's loop among several, and combine their results.", ...all].join(' ');
  if (!bound || !roof) return all.join(' ') || null;
  return remedies(ADVICE[roof].notes).join(' ') || ADVICE[roof].otherwise;
}

/** Without times to go by, the roof that the first note is about. */
function notedRoof(notes: readonly Finding[]): Roof | null {
  const kinds = notes.map(({ kind }) => kind);
  const roofs: readonly Roof[] = ['atomicQueue', 'workgroupMemory', 'operations', 'loads'];
  return roofs.find((roof) => ADVICE[roof].notes.some((kind) => kinds.includes(kind))) ?? null;
}

/** `roofs` may be a clause that says why there are none. `notes` are the kernel's. */
export function diagnose(demand: Demand, ns: number, roofs: Roofs | string, notes: readonly Finding[]): Diagnosis {
  const { launch, threads, operations, flops } = demand;
  const seconds = ns / 1e9;
  const uses = ROOF_NAMES.map((roof) => {
    const { asked } = demand.roofs[roof];
    return { roof, asked, share: typeof roofs === 'string' ? null : asked / roofs.perSecond[roof] / seconds };
  })
    .filter(({ asked }) => asked > 0)
    .sort((a, b) => (b.share ?? 0) - (a.share ?? 0));
  const judged =
    typeof roofs === 'string'
      ? { bound: null, nearness: null, roof: notedRoof(notes), summary: `No bound is named: ${roofs}.` }
      : judge(demand, ns, roofs, uses);
  const { bound, nearness, roof, summary } = judged;
  const bytes = demand.roofs.deviceMemory.asked;
  const evidence = {
    ...{ launch, ns, summary, nearness, roof, lines: roof ? demand.roofs[roof].lines : [], uses },
    ...{ threads, operations, flops, bytes, intensity: bytes > 0 ? flops / bytes : null },
    ...{ bytesPerSecond: bytes / seconds, flopsPerSecond: flops / seconds },
  };
  return { bound, advice: advise(judged, notes), evidence };
}
