/** Characters that come with text pasted from a web page or a document, and look like a space or like nothing. */

const NAMES: Readonly<Record<string, string>> = {
  '\u00a0': 'a no-break space',
  '\u00ad': 'a soft hyphen',
  '\u200b': 'a zero-width space',
  '\u202f': 'a narrow no-break space',
  '\u3000': 'an ideographic space',
  '\ufeff': 'a byte order mark',
};

/** Such as "a no-break space (U+00A0)", if the text starts with one. */
export function nameInvisible(text: string): string | undefined {
  const [character] = /^(?![ \t\n\r])[\p{Zs}\p{Cf}\p{Cc}]/u.exec(text) ?? [];
  if (!character) return undefined;
  const code = character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0');
  return `${NAMES[character] ?? 'an invisible character'} (U+${code})`;
}
