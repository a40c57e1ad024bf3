/** Slang 2025.15 writes a load from a constant buffer's array as a bare expression, and then uses a name that it never declared. */

const BARE_LOAD = /^(\s*)(\w+\.[^=]*\.[xyzw]+);$/;

/** Two such loads in a row cannot be told apart, so they are left for the WGSL checker to refuse. */
export function restoreLostNames(code: string): string {
  const declared = new Set(code.match(/\b_S\d+(?= :)/g));
  const lines = code.split('\n');
  let nameless: number[] = [];
  for (const [index, line] of lines.entries()) {
    const name = line.match(/\b_S\d+\b/g)?.find((used) => !declared.has(used));
    const [only, another] = nameless;
    if (name && (only === undefined || another !== undefined)) return code;
    if (name && only !== undefined) {
      lines[only] = lines[only]?.replace(BARE_LOAD, `$1let ${name} = $2;`) ?? '';
      declared.add(name);
      nameless = [];
    }
    if (BARE_LOAD.test(line)) nameless.push(index);
  }
  return lines.join('\n');
}
