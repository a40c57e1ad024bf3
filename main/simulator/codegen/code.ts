/** Generated JavaScript, with its blocks and pauses still apart. */
export type Code =
  | string
  /** Pauses are numbered from 1 in the order of the code. */
  | { readonly pause: number }
  | { readonly head: string; readonly isLoop: boolean; readonly body: readonly Code[] }
  | { readonly condition: string; readonly accept: readonly Code[]; readonly reject: readonly Code[] };

/** The last pause inside, or 0. */
export function lastPause(code: Code | readonly Code[]): number {
  if (typeof code === 'string') return 0;
  if ('pause' in code) return code.pause;
  if ('condition' in code) return lastPause(code.reject) || lastPause(code.accept);
  if ('body' in code) return lastPause(code.body);
  for (let i = code.length - 1; i >= 0; i--) {
    const found = lastPause(code[i] as Code);
    if (found) return found;
  }
  return 0;
}
