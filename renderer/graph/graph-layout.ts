/** Puts each command in a column to the left of all that read it. An edge ends at the row that names its input. */
import type { DependencyGraph, GraphNode } from '../../shared/plots.ts';

export const NODE_WIDTH = 200;
export const HEAD_HEIGHT = 40;
export const ROW_HEIGHT = 19;
const [COLUMN_GAP, NODE_GAP, PADDING] = [46, 14, 16];

export interface PlacedNode {
  readonly node: GraphNode;
  readonly x: number;
  readonly y: number;
  readonly height: number;
}

export interface Edge {
  /** The positions of its two nodes. */
  readonly ends: readonly [number, number];
  readonly path: string;
}

export interface GraphLayout {
  readonly width: number;
  readonly height: number;
  readonly nodes: readonly PlacedNode[];
  readonly edges: readonly Edge[];
}

/** A node that is not expanded has one row, for its button. */
function heightOf({ inputs }: GraphNode): number {
  return HEAD_HEIGHT + ROW_HEIGHT * (inputs?.length ?? 1) + 2;
}

/** From the right. Within a column, nodes follow the rows that read them, so that few edges cross. */
function columnsOf({ nodes }: DependencyGraph): GraphNode[][] {
  const places = new Map<number, { level: number; order: number }>();
  let order = 0;
  for (const { position, role, inputs } of nodes.toReversed()) {
    const place = places.get(position) ?? { level: 0, order: position };
    places.set(position, role === 'selected' ? { ...place, level: 1 } : place);
    if (role === 'reader') continue;
    const level = (role === 'selected' ? 1 : place.level) + 1;
    for (const writer of inputs?.flatMap(({ writers }) => writers) ?? []) {
      if ((places.get(writer)?.level ?? 0) < level) places.set(writer, { level, order: order++ });
    }
  }
  const orderOf = ({ position }: GraphNode): number => places.get(position)?.order ?? 0;
  const levels = [...new Set([...places.values()].map(({ level }) => level))].sort((a, b) => a - b);
  return levels.map((level) =>
    nodes.filter(({ position }) => places.get(position)?.level === level).sort((a, b) => orderOf(a) - orderOf(b)),
  );
}

export function layOutGraph(graph: DependencyGraph): GraphLayout {
  const columns = columnsOf(graph).reverse();
  const nodes = columns.flatMap((column, i) => {
    let bottom = PADDING;
    return column.map((node): PlacedNode => {
      const placed = { node, x: PADDING + i * (NODE_WIDTH + COLUMN_GAP), y: bottom, height: heightOf(node) };
      bottom += placed.height + NODE_GAP;
      return placed;
    });
  });

  // An edge that skips columns runs below their nodes, in a lane of its own.
  let lowest = Math.max(...nodes.map(({ y, height }) => y + height));
  const curve = (x: number, from: number, to: number): string =>
    `C${x + COLUMN_GAP / 2} ${from} ${x + COLUMN_GAP / 2} ${to} ${x + COLUMN_GAP} ${to}`;
  const laneOf = new Map<number, number>();
  const route = (from: PlacedNode, x: number, y: number): string => {
    const [startX, startY] = [from.x + NODE_WIDTH, from.y + HEAD_HEIGHT / 2];
    const start = `M${startX} ${startY}`;
    if (x - startX <= COLUMN_GAP) return start + curve(startX, startY, y);
    const skipped = nodes.filter((other) => other.x > from.x && other.x < x);
    const index = laneOf.get(from.node.position) ?? laneOf.size;
    laneOf.set(from.node.position, index);
    const lane = Math.max(...skipped.map((other) => other.y + other.height)) + NODE_GAP + 6 * index;
    lowest = Math.max(lowest, lane);
    return `${start}${curve(startX, startY, lane)}H${x - COLUMN_GAP}${curve(x - COLUMN_GAP, lane, y)}`;
  };
  const edges = nodes.flatMap(({ node, x, y }) =>
    (node.inputs ?? []).flatMap(({ writers }, row) =>
      nodes
        .filter((from) => writers.includes(from.node.position))
        .map((from): Edge => ({
          ends: [from.node.position, node.position],
          path: route(from, x, y + HEAD_HEIGHT + (row + 0.5) * ROW_HEIGHT + 1),
        })),
    ),
  );
  const width = 2 * PADDING + columns.length * (NODE_WIDTH + COLUMN_GAP) - COLUMN_GAP;
  return { width, height: lowest + PADDING, nodes, edges };
}
