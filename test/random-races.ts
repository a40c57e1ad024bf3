// Seeded random kernels, and their races as a comparison of every access with every other finds them.

/** `extras` are more statements to choose from, which may use `i`, `g`, `w`, `k`, `x` and what `declare` has. */
export function randomKernel(seed, extras = [], declare = '') {
  let state = seed * 7919;
  const below = (n) => Math.floor(((state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32) * n);
  const pick = (...choices) => choices[below(choices.length)];
  const index = (own) =>
    `(${pick(own, own, own, own, `${own} ^ 1u`, `${own} + k`, `${own} / 2u`, `${own} + 8u`, '3u')}) % 24u`;
  const value = () => pick('1u', '1u', 'g', 'k', 'w');
  const access = () => {
    const [plain, vector, atomic, own] = pick(['s', 'sv', 'sa', 'g'], ['t', 'tv', 'ta', 'i']);
    const at = `[${index(own)}]`;
    return pick(
      `${plain}${at} = ${value()};`,
      `${plain}${at} = ${value()};`,
      `x += ${plain}${at};`,
      `x += ${plain}${at};`,
      `${vector}${at}[${pick('0', 'i % 2u')}] = ${value()};`,
      `x += ${vector}${at}.y;`,
      `atomicAdd(&${atomic}${at}, 1u);`,
      `atomicStore(&${atomic}${at}, ${value()});`,
      `x += atomicLoad(&${atomic}${at});`,
      ...extras.map((extra) => extra.replaceAll('AT', at)),
    );
  };
  const guarded = () =>
    `if (${pick('true', 'true', 'i == 0u', 'i < 4u', 'g == 9u', 'w == 1u', 'k == 1u')}) { ${access()} }`;
  const statements = () =>
    Array.from({ length: 1 + below(5) }, () =>
      below(4) ? guarded() : pick('workgroupBarrier();', 'storageBarrier();'),
    ).join('\n');
  return `@group(0) @binding(0) var<storage, read_write> s: array<u32, 24>; var<workgroup> t: array<u32, 24>;
@group(0) @binding(1) var<storage, read_write> sv: array<vec2u, 24>; var<workgroup> tv: array<vec2u, 24>;
@group(0) @binding(2) var<storage, read_write> sa: array<atomic<u32>, 24>; var<workgroup> ta: array<atomic<u32>, 24>;
${declare}
@compute @workgroup_size(8) fn main(@builtin(local_invocation_index) i: u32, @builtin(workgroup_id) id: vec3u) {
let w = id.x; let g = 8u * w + i; var x = 0u; var k = 0u;
${statements()}
for (; k < 2u; k++) { ${statements()} }
}`;
}

export function allPairs(trial) {
  const { sites, memories } = trial.program;
  const accesses = [];
  let [group, phases] = [null, null];
  const observer = {
    enter: (entered) => ([group, phases] = [entered, { storage: 0, workgroup: 0 }]),
    barrier: ({ orders }) => orders.forEach((space) => phases[space]++),
    access(id, thread, cell, offset) {
      const { memory, kind } = sites[id];
      const stored = `${offset} ${group.views[memory.id].int[offset / 4]}`;
      accesses.push({ id, memory, kind, thread, cell, stored, group: group.index, phase: phases[memory.space] });
    },
  };
  trial.run({ observer, flavour: { observed: memories.map(({ id }) => id) } });
  return accesses.flatMap((a, i) =>
    accesses.slice(0, i).flatMap((b) => {
      if (a.memory !== b.memory || a.cell !== b.cell || (a.kind === b.kind && a.kind !== 'store')) return [];
      const crossesWorkgroups = a.group !== b.group;
      const isUnordered = crossesWorkgroups
        ? a.memory.space === 'storage'
        : a.phase === b.phase && a.thread !== b.thread;
      const isSameValue = a.kind === 'store' && b.kind === 'store' && a.stored === b.stored;
      const spread = a.thread ^ b.thread;
      return isUnordered
        ? [
            {
              memory: a.memory,
              ids: [a.id, b.id].sort((x, y) => x - y),
              crossesWorkgroups,
              isSameValue,
              spread,
              groups: [a.group, b.group],
            },
          ]
        : [];
    }),
  );
}
