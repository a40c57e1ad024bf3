/** What a thread saves at each pause and takes back after it. A register keeps its slot, so only what changed is saved again. */
import { lastPause, type Code } from './code.ts';
import { REGISTER_NAME } from './scalar-code.ts';

const ASSIGNED = new RegExp(`${REGISTER_NAME.source}(?= (&&)?= )`, 'g');
const LEFT_BLOCK = /(?<=break )\w+/g;

export interface Moves {
  readonly saves: readonly string[];
  readonly restores: readonly string[];
}

export interface SavedRegisters {
  /** By pause. */
  readonly moves: ReadonlyMap<number, Moves>;
  readonly slots: ReadonlyMap<string, number>;
}

/** On some way to a place in the code: the last pause, or 0 for the start, and the registers set since. */
type Past = ReadonlySet<number | string>;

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

function textOf(code: Code): string {
  if (typeof code === 'string') return code;
  if ('pause' in code) return '';
  return ('body' in code ? code.body : [code.condition, ...code.accept, ...code.reject]).map(textOf).join('\n');
}

function addTo<Key, Item>(sets: Map<Key, Set<Item>>, key: Key, items: Iterable<Item>): void {
  const set = sets.get(key) ?? new Set();
  for (const item of items) set.add(item);
  sets.set(key, set);
}

/** By pause: what may come before it, and the registers that may be mentioned after it until the next. */
function followPaths(body: readonly Code[]): { before: Map<number, Past>; mentioned: Map<number, Set<string>> } {
  const before = new Map<number, Set<number | string>>();
  const mentioned = new Map<number, Set<string>>();
  const leaving = new Map<string, Set<number | string>>();
  const all = (codes: readonly Code[], past: Past): Past => codes.reduce<Past>((sofar, code) => one(code, sofar), past);
  const one = (code: Code, past: Past): Past => {
    if (typeof code === 'string' || !lastPause(code)) {
      const text = textOf(code);
      const names = text.match(REGISTER_NAME) ?? [];
      for (const pause of past) if (typeof pause === 'number') addTo(mentioned, pause, names);
      const after = new Set([...past, ...(text.match(ASSIGNED) ?? [])]);
      for (const label of text.match(LEFT_BLOCK) ?? []) addTo(leaving, `${label}:`, after);
      return after;
    }
    if ('pause' in code) {
      addTo(before, code.pause, past);
      return new Set([code.pause]);
    }
    if ('condition' in code) {
      const tested = one(code.condition, past);
      return new Set([...all(code.accept, tested), ...all(code.reject, tested)]);
    }
    const end = all(code.body, past);
    if (!code.isLoop) return new Set([...end, ...(leaving.get(code.head) ?? [])]);
    // A second round shows all that later ones would, and only a break leaves a loop.
    all(code.body, end);
    return new Set();
  };
  all(body, new Set([0]));
  return { before, mentioned };
}

/** Each register is live at a run of pauses, after which another may have its slot. */
function slotsFor(live: ReadonlyMap<number, readonly string[]>): Map<string, number> {
  const slots = new Map<string, number>();
  for (const names of live.values()) {
    const taken = new Set(names.map((name) => slots.get(name)));
    let free = 0;
    for (const name of names.filter((each) => !slots.has(each))) {
      while (taken.has(free)) free++;
      slots.set(name, free++);
    }
  }
  return slots;
}

export function savedRegisters(body: readonly Code[], unsaved: ReadonlyMap<string, unknown>): SavedRegisters {
  if (!lastPause(body)) return { moves: new Map(), slots: new Map() };
  const live = liveRegisters(body, unsaved);
  const { before, mentioned: needed } = followPaths(body);
  const saves = new Map(
    Array.from(live, ([pause, names]) => [pause, names.filter((name) => before.get(pause)?.has(name))]),
  );
  // A pause saves a register whichever way a thread came, so it has to be right on every way.
  for (const [pause, names] of saves)
    for (const earlier of before.get(pause) ?? []) if (typeof earlier === 'number') addTo(needed, earlier, names);
  const moves = Array.from(live, ([pause, names]): [number, Moves] => [
    pause,
    { saves: saves.get(pause) ?? [], restores: names.filter((name) => needed.get(pause)?.has(name)) },
  ]);
  return { moves: new Map(moves), slots: slotsFor(live) };
}
