/**
 * Turns code that pauses into a plain function that can be entered again. At a pause a thread saves its live registers
 * and leaves the block `thread` with the pause's number in `next`; with that number as `pc`, it skips ahead to there.
 * A generator for each thread is several times slower on kernels with many barriers.
 */
import { REGISTER_NAME } from './scalar-code.ts';

export type Code =
  | string
  /** Pauses are numbered from 1 in the order of the code. */
  | { readonly pause: number }
  | { readonly head: string; readonly isLoop: boolean; readonly body: readonly Code[] }
  | { readonly condition: string; readonly accept: readonly Code[]; readonly reject: readonly Code[] };

interface Stretch {
  start: number;
  end: number;
}

/** A register is live at a pause between its first and last mention, or in a loop that it was set before. */
function liveRegisters(body: readonly Code[], unsaved: ReadonlyMap<string, unknown>): Map<number, string[]> {
  const mentions = new Map<string, Stretch>();
  const pauses: { pause: number; at: number; loops: readonly Stretch[] }[] = [];
  let at = 0;
  const visit = (code: Code, loops: readonly Stretch[]): void => {
    at++;
    if (typeof code === 'string') {
      for (const [name] of code.matchAll(REGISTER_NAME))
        mentions.set(name, { start: mentions.get(name)?.start ?? at, end: at });
    } else if ('pause' in code) pauses.push({ pause: code.pause, at, loops });
    else if ('condition' in code)
      for (const inner of [code.condition, ...code.accept, ...code.reject]) visit(inner, loops);
    else {
      const stretch = { start: at, end: at };
      for (const inner of code.body) visit(inner, code.isLoop ? [...loops, stretch] : loops);
      stretch.end = at;
    }
  };
  for (const code of body) visit(code, []);

  const registers = [...mentions].filter(([name]) => !unsaved.has(name));
  return new Map(
    pauses.map(({ pause, at: here, loops }) => {
      const isLive = ({ start, end }: Stretch): boolean =>
        start < here && (end > here || loops.some((loop) => start < loop.start && end > loop.start));
      return [pause, registers.filter(([, stretch]) => isLive(stretch)).map(([name]) => name)];
    }),
  );
}

/** The last pause inside, or 0. */
function lastPause(code: Code | readonly Code[]): number {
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

export interface Resumable {
  readonly code: string;
  /** How many values each thread saves, in `savedI`, `savedF` and for bigints `savedL`. */
  readonly slots: number;
}

/** The registers in `unsaved` are the caller's to supply. */
export function makeResumable(body: readonly Code[], unsaved: ReadonlyMap<string, unknown>): Resumable {
  const live = liveRegisters(body, unsaved);
  const slots = Math.max(0, ...Array.from(live.values(), (names) => names.length));
  const lines: string[] = [];

  const pauseAt = (pause: number): void => {
    const moves = (live.get(pause) ?? []).map((name, slot) => {
      const cell = `${name.startsWith('f') ? 'savedF' : name.startsWith('l') ? 'savedL' : 'savedI'}[saved + ${slot}]`;
      return name.startsWith('b')
        ? [`${cell} = ${name} ? 1 : 0;`, `${name} = ${cell} !== 0;`]
        : [`${cell} = ${name};`, `${name} = ${cell};`];
    });
    const [saves, restores] = [0, 1].map((side) => moves.map((move) => move[side]).join(' '));
    lines.push(`if (pc === 0) { ${saves} next = ${pause}; break thread; }`, `${restores} pc = 0;`);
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
    const pauses = codes.map(lastPause);
    // After the last pause here, `pc` is known to be 0.
    const guarded = pauses.findLastIndex(Boolean);
    codes.forEach((code, i) => {
      const isGuarded = i < guarded;
      if (isGuarded && (pauses[i] || i === 0 || pauses[i - 1])) lines.push(`if (pc <= ${pauses[i]}) {`);
      write(code);
      if (isGuarded && (pauses[i] || pauses[i + 1])) lines.push('}');
    });
  };

  writeAll(body);
  return { code: lines.join('\n'), slots };
}
