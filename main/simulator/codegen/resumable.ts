/**
 * Turns code that pauses into a plain function that can be entered again. At a pause a thread saves its live registers
 * and leaves the block `thread` with the pause's number in `next`; with that number as `pc`, it skips ahead to there.
 * A generator for each thread is several times slower on kernels with many barriers.
 */
import { lastPause, type Code } from './code.ts';
import { firstValue, homesOf } from './declarations.ts';
import { savedRegisters, type Moves } from './saved-registers.ts';
import { REGISTER_NAME } from './scalar-code.ts';

/** Each takes room on the stack, which holds about 120,000. Further registers go in an array. */
const MOST_LOCALS = 20_000;

/** Puts each stretch between pauses in a block of its own, which a thread that goes on later skips whole. */
function inStretches(codes: readonly Code[]): readonly Code[] {
  if (!lastPause(codes)) return codes;
  const parts: Code[] = [];
  let stretch: Code[] | undefined;
  for (const code of codes) {
    if (typeof code === 'string' || !lastPause(code)) {
      if (!stretch) parts.push({ head: '', isLoop: false, body: (stretch = []) });
      stretch.push(code);
      continue;
    }
    stretch = undefined;
    if ('pause' in code) parts.push(code);
    else if ('body' in code) parts.push({ ...code, body: inStretches(code.body) });
    else parts.push({ ...code, accept: inStretches(code.accept), reject: inStretches(code.reject) });
  }
  return parts;
}

export interface Resumable {
  readonly code: string;
  /** How many values each thread saves, in `savedI`, `savedF` and for bigints `savedL`. */
  readonly slots: number;
  /** The first values of the array `spilled`. */
  readonly spilled: readonly string[];
}

/** The registers in `unsaved` are the caller's to supply. */
export function makeResumable(whole: readonly Code[], unsaved: ReadonlyMap<string, unknown>): Resumable {
  const body = inStretches(whole);
  const homes = [...homesOf(body)].filter(([name]) => !unsaved.has(name));
  const spilled = new Map(homes.slice(MOST_LOCALS).map(([name], i) => [name, `spilled[${i}]`]));
  const declared = new Map<readonly Code[], string>();
  for (const [name, home] of homes.slice(0, MOST_LOCALS))
    declared.set(home, `${declared.get(home) ?? ''}let ${name} = ${firstValue(name)}; `);
  const saved = savedRegisters(body, unsaved);
  const slots = 1 + [...saved.slots.values()].reduce((most, slot) => Math.max(most, slot), -1);
  const lines: string[] = [];

  const cell = (name: string): string =>
    `${name.startsWith('f') ? 'savedF' : name.startsWith('l') ? 'savedL' : 'savedI'}[saved + ${saved.slots.get(name)}]`;
  const save = (name: string): string => `${cell(name)} = ${name}${name.startsWith('b') ? ' ? 1 : 0' : ''};`;
  const restore = (name: string): string => `${name} = ${cell(name)}${name.startsWith('b') ? ' !== 0' : ''};`;
  const pauseAt = (pause: number): void => {
    const { saves, restores } = saved.moves.get(pause) as Moves;
    lines.push(
      `if (pc === 0) { ${saves.map(save).join(' ')} next = ${pause}; break thread; }`,
      `${restores.map(restore).join(' ')} pc = 0;`,
    );
  };

  const write = (code: Code): void => {
    if (typeof code === 'string') lines.push(code);
    else if ('pause' in code) pauseAt(code.pause);
    else if ('head' in code) {
      lines.push(`${code.head} {`);
      writeAll(code.body);
      lines.push('}');
    } else {
      const { condition, accept, reject } = code;
      lines.push(`if (${lastPause(code) ? `pc === 0 ? ${condition} : pc <= ${lastPause(accept)}` : condition}) {`);
      writeAll(accept);
      if (reject.length > 0) lines.push('} else {');
      writeAll(reject);
      lines.push('}');
    }
  };

  const writeAll = (codes: readonly Code[]): void => {
    if (declared.has(codes)) lines.push(declared.get(codes) as string);
    const pauses = codes.map(lastPause);
    // After the last pause here, `pc` is known to be 0.
    const guarded = pauses.findLastIndex(Boolean);
    codes.forEach((code, i) => {
      if (i < guarded) lines.push(`if (pc <= ${pauses[i]}) {`);
      write(code);
      if (i < guarded) lines.push('}');
    });
  };

  writeAll(body);
  const text = lines.join('\n');
  const code = spilled.size > 0 ? text.replace(REGISTER_NAME, (name) => spilled.get(name) ?? name) : text;
  return { code, slots, spilled: Array.from(spilled.keys(), firstValue) };
}
