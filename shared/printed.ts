/** A program may print without end, and the page lays out all that is kept. */
const KEPT_CHARACTERS = 200_000;

/** The end of a program's output. */
export interface Printed {
  readonly text: string;
  readonly truncated: boolean;
}

export const NOTHING_PRINTED: Printed = { text: '', truncated: false };

export function withPrinted({ text, truncated }: Printed, more: string): Printed {
  const all = text + more;
  return { text: all.slice(-KEPT_CHARACTERS), truncated: truncated || all.length > KEPT_CHARACTERS };
}
