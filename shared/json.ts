export type Json = null | boolean | number | string | readonly Json[] | { readonly [key: string]: Json };

/** Stands for one of the API's objects in a call's arguments. */
export type Ref = { readonly $: number };

export function isRef(value: unknown): value is Ref {
  return typeof value === 'object' && value !== null && '$' in value;
}

/** The id that a reference holds, or 0, which no object has. */
export function idOf(value: unknown): number {
  return isRef(value) ? value.$ : 0;
}

/** A copy with each reference replaced. */
export function mapRefs(value: unknown, replace: (id: number) => unknown): unknown {
  if (typeof value !== 'object' || value === null) return value;
  if (isRef(value)) return replace(value.$);
  if (Array.isArray(value)) return value.map((item) => mapRefs(item, replace));
  return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, mapRefs(member, replace)]));
}

export function refsIn(value: unknown): number[] {
  const ids: number[] = [];
  mapRefs(value, (id) => ids.push(id));
  return ids;
}
