/**
 * Runs of bytes in a balanced tree that never changes. Cutting and joining take logarithmic time however many runs
 * there are, and share the other nodes, so what was worked out for a node holds for good.
 */
import type { Range } from './ranges.ts';

interface Measured {
  readonly size: number;
  readonly height: number;
  readonly leaves: number;
}

export interface Leaf<State> extends Measured {
  readonly state: State;
  /** Where its first byte was when it got that state, before any copy moved it. */
  readonly origin: number;
}

export interface Pair<State> extends Measured {
  readonly left: Rope<State>;
  readonly right: Rope<State>;
}

export type Rope<State> = Leaf<State> | Pair<State>;

export type Segment<State> = Range & Pick<Leaf<State>, 'state' | 'origin'>;

export function leaf<State>(state: State, origin: number, size: number): Leaf<State> {
  return { size, height: 0, leaves: 1, state, origin };
}

export function isLeaf<State>(rope: Rope<State>): rope is Leaf<State> {
  return rope.height === 0;
}

function pair<State>(left: Rope<State>, right: Rope<State>): Pair<State> {
  const height = 1 + Math.max(left.height, right.height);
  return { size: left.size + right.size, height, leaves: left.leaves + right.leaves, left, right };
}

/** For heights that are at most two apart. */
function rotated<State>(left: Rope<State>, right: Rope<State>): Rope<State> {
  if (!isLeaf(left) && left.height > right.height + 1) {
    const { left: outer, right: inner } = left;
    if (isLeaf(inner) || outer.height >= inner.height) return pair(outer, pair(inner, right));
    return pair(pair(outer, inner.left), pair(inner.right, right));
  }
  if (!isLeaf(right) && right.height > left.height + 1) {
    const { left: inner, right: outer } = right;
    if (isLeaf(inner) || outer.height >= inner.height) return pair(pair(left, inner), outer);
    return pair(pair(left, inner.left), pair(inner.right, outer));
  }
  return pair(left, right);
}

export function joined<State>(left: Rope<State>, right: Rope<State>): Rope<State> {
  if (!isLeaf(left) && left.height > right.height + 1) return rotated(left.left, joined(left.right, right));
  if (!isLeaf(right) && right.height > left.height + 1) return rotated(joined(left, right.left), right.right);
  return pair(left, right);
}

export function sliced<State>(rope: Rope<State>, start: number, end: number): Rope<State> {
  if (start === 0 && end === rope.size) return rope;
  if (isLeaf(rope)) return leaf(rope.state, rope.origin + start, end - start);
  const middle = rope.left.size;
  if (end <= middle) return sliced(rope.left, start, end);
  if (start >= middle) return sliced(rope.right, start - middle, end - middle);
  return joined(sliced(rope.left, start, middle), sliced(rope.right, 0, end - middle));
}

/** In order, for a rope that starts at `start`. A node that `enters` refuses is passed over whole. */
export function* segmentsOf<State>(
  rope: Rope<State>,
  start: number,
  enters?: (node: Rope<State>) => boolean,
): Generator<Segment<State>> {
  const open = [rope];
  let offset = start;
  for (let node = open.pop(); node; node = open.pop()) {
    if (node.size > 0 && (enters?.(node) ?? true)) {
      if (!isLeaf(node)) {
        open.push(node.right, node.left);
        continue;
      }
      yield { offset, size: node.size, state: node.state, origin: node.origin };
    }
    offset += node.size;
  }
}

/** Remembers the answer for each node, so that asking again after a change costs only what changed. */
export function remembered<State, Answer>(compute: (node: Rope<State>) => Answer): (node: Rope<State>) => Answer {
  const answers = new WeakMap<Rope<State>, Answer>();
  return (node) => {
    let answer = answers.get(node);
    if (answer === undefined) answers.set(node, (answer = compute(node)));
    return answer;
  };
}
