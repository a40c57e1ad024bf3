/** The rules of docs/architecture.md for which folder may import which. Paths are from the root, with `/`. */

export interface Import {
  readonly from: string;
  readonly to: string;
}

/** Each room of `main` may import only those after it, and `shared`. */
const ORDER = 'engine drivers formats analysis replay recording simulator trace languages ir host'.split(' ');
const SHELLS = ['app', 'cli'];
const FOR_SHELLS = ['engine', 'host'];
const DATA = /^(package\.json$|resources\/)/;

/** Each folder in these is a part that can be removed, so only `all.ts` names it. */
const PARTS = /^main\/(drivers|languages)\/[^/]+\//;
const MAY_NAME_A_PART: readonly (readonly [from: RegExp, part: string])[] = [
  // Pipeline tests and pages are WebGPU's alone.
  [/^main\/engine\/(pipeline\/|record\/record-page\.ts)/, 'main/drivers/webgpu/'],
  // SPIR-V is the only code that Vulkan takes.
  [/^main\/drivers\/vulkan\//, 'main/languages/spirv/'],
  // HLSL runs as the WGSL that it is translated to.
  [/^main\/languages\/hlsl\//, 'main/languages/wgsl/'],
];

function roomOf(path: string): string {
  const [top = '', room = ''] = path.split('/');
  return top === 'main' ? room : top;
}

function allowedFor(room: string): readonly string[] {
  if (SHELLS.includes(room)) return FOR_SHELLS;
  return ORDER.includes(room) ? ORDER.slice(ORDER.indexOf(room) + 1) : [];
}

function orderProblem({ from, to }: Import): string | undefined {
  const [own, other] = [roomOf(from), roomOf(to)];
  const allowed = [...allowedFor(own), 'shared'];
  if (own === other || DATA.test(to) || allowed.includes(other)) return undefined;
  return `${own} may import only ${allowed.join(', ')}`;
}

function partProblem({ from, to }: Import): string | undefined {
  const [own, part] = [PARTS.exec(from), PARTS.exec(to)];
  if (own && [`main/${own[1]}/all.ts`, `main/${own[1]}/${own[1]}.ts`].includes(to))
    return `one of the ${own[1]} may not import the list of them all`;
  if (!part || own?.[0] === part[0] || from === `main/${part[1]}/all.ts`) return undefined;
  if (MAY_NAME_A_PART.some(([who, folder]) => who.test(from) && folder === part[0])) return undefined;
  return `only main/${part[1]}/all.ts may name ${part[0]}`;
}

/** For each folder, the folders beside it that it imports from, with one such import each. */
function siblingGraph(imports: readonly Import[]): Map<string, Map<string, Import>> {
  const graph = new Map<string, Map<string, Import>>();
  for (const each of imports) {
    const [from = [], to = []] = [each.from, each.to].map((path) => path.split('/').slice(0, -1));
    const depth = from.findIndex((name, i) => name !== to[i]);
    if (depth < 0 || depth === to.length) continue;
    const [own = '', other = ''] = [from, to].map((names) => names.slice(0, depth + 1).join('/'));
    graph.set(own, (graph.get(own) ?? new Map<string, Import>()).set(other, each));
  }
  return graph;
}

/** The shortest through each folder that is in any. */
function cycles(imports: readonly Import[]): string[] {
  const graph = siblingGraph(imports);
  const found = new Set<string>();
  for (const start of graph.keys()) {
    const ways = new Map<string, readonly Import[]>();
    const queue = [start];
    for (const folder of queue) {
      for (const [next, step] of graph.get(folder) ?? []) {
        if (ways.has(next)) continue;
        ways.set(next, [...(folder === start ? [] : (ways.get(folder) ?? [])), step]);
        if (next !== start) queue.push(next);
      }
    }
    const steps = ways.get(start)?.map(({ from, to }) => `\n  ${from} imports ${to}`);
    if (steps) found.add(`Folders import each other:${steps.sort().join('')}`);
  }
  return [...found];
}

export function importProblems(imports: readonly Import[]): string[] {
  const forbidden = imports.flatMap((each) => {
    const problem = orderProblem(each) ?? partProblem(each);
    return problem ? `${each.from} imports ${each.to}, but ${problem}.` : [];
  });
  return [...forbidden, ...cycles(imports)];
}
