/** The scopes and the memory semantics of barriers and atomics, in the IR's terms. */
import type { SharedSpace, ThreadScope } from '../../../ir/ir.ts';

const [ACQUIRE, RELEASE, ACQUIRE_RELEASE, SEQUENTIAL] = [0x2, 0x4, 0x8, 0x10];
const SPACES: readonly (readonly [SharedSpace, number])[] = [
  ['storage', 0x40],
  ['workgroup', 0x100],
  ['texture', 0x800],
];
export const [MAKE_AVAILABLE, MAKE_VISIBLE] = [0x2000, 0x4000];
export const [DEVICE_SCOPE, WORKGROUP_SCOPE, QUEUE_FAMILY_SCOPE] = [1, 2, 5];

/** Null for a single thread. A launch is on one queue, so a queue family is as good as the device. */
export function threadScope(scope: number): ThreadScope | null {
  return scope === 2 ? 'workgroup' : scope === 3 ? 'subgroup' : scope === 4 || scope === 6 ? null : 'device';
}

export function spacesIn(semantics: number): SharedSpace[] {
  return SPACES.filter(([, bit]) => semantics & bit).map(([space]) => space);
}

export function releasedBy(semantics: number): SharedSpace[] {
  return semantics & (RELEASE | ACQUIRE_RELEASE | SEQUENTIAL) ? spacesIn(semantics) : [];
}

export function acquiredBy(semantics: number): SharedSpace[] {
  return semantics & (ACQUIRE | ACQUIRE_RELEASE | SEQUENTIAL) ? spacesIn(semantics) : [];
}

/** The semantics that release and acquire one space. */
export function orderingOf(space: SharedSpace): number {
  return ACQUIRE_RELEASE | (new Map(SPACES).get(space) ?? 0);
}
