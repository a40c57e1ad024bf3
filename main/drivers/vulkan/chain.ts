/** A struct's `pNext`, as a trace holds it. Apart from the decoder, whose tables would be loaded at every start. */
export type Chain = readonly (readonly [type: string, fields: Record<string, unknown>])[];

export interface Chained {
  readonly pNext?: Chain;
}

export function inChain<Found>({ pNext }: Chained, type: string): Found | undefined {
  return pNext?.find(([name]) => name === type)?.[1] as Found | undefined;
}
