/** The language of the filter fields: words that must all match, each optionally tied to a field, as in `kernel:sort`. */

export const LAUNCH_FIELDS = ['kernel', 'buffer', 'status', 'group'] as const;
export const BUFFER_FIELDS = ['label', 'usage'] as const;
export const FINDING_FIELDS = ['severity', 'kind', 'kernel', 'buffer', 'message'] as const;

export interface FilterTerm<Field> {
  /** One of them must hold the text. */
  readonly fields: readonly Field[];
  /** With its case folded. */
  readonly text: string;
}

/** What is compared: `Übung` is found by `übung`, whether its dots are a character of their own or not. */
export function foldCase(text: string): string {
  // Through upper case, for ß. A final sigma is one only at the end of what has been typed so far.
  return text.toUpperCase().toLowerCase().replaceAll('ς', 'σ').normalize();
}

/** Quotes keep spaces. A prefix that names no field is part of the text, since labels have colons too. */
export function parseFilter<Field extends string>(filter: string, fields: readonly Field[]): FilterTerm<Field>[] {
  return (foldCase(filter).match(/(?:[^\s"]|"[^"]*"?)+/g) ?? [])
    .map((word) => {
      const field = fields.find((name) => word.startsWith(`${name}:`));
      return { fields: field ? [field] : fields, text: word.slice(field ? field.length + 1 : 0).replaceAll('"', '') };
    })
    .filter(({ text }) => text !== '');
}
