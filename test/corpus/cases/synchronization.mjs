// Atomics and barriers. No result depends on the order of threads.
import { threaded } from './threaded.mjs';

const UPDATES = ['Add', 'Sub', 'Min', 'Max', 'And', 'Or', 'Xor'];

/** Each thread's own atomic shows the old values; one that all share shows that no update is lost. */
function atomics(S, space) {
  const base = space === 'storage' ? 'group.x * 32 + ' : '';
  const declared = space === 'storage' ? '@group(0) @binding(2) var<storage, read_write>' : 'var<workgroup>';
  const together = (name, i) =>
    `atomic${name}(&cells[${base}${16 + i}].value, ${S}(${name === 'And' ? 'x | y' : 'x'}));`;
  return threaded(
    `${S} atomics in ${space}`,
    `struct Cell { other: u32, value: atomic<${S}> }
${declared} cells: array<Cell, 64>;
fn exchange(cell: ptr<${space}, atomic<${S}>${space === 'storage' ? ', read_write' : ''}>, expected: ${S}, value: ${S}) -> ${S} {
  loop {
    let result = atomicCompareExchangeWeak(cell, expected, value);
    if (result.exchanged || result.old_value != expected) { return result.old_value; }
  }
}`,
    `let own = &cells[${base}t].value;
  atomicStore(own, ${S}(x));
  ${UPDATES.map((name, i) => `put(u32(atomic${name}(own, ${S}(input[thread + ${32 * (i + 1)}]))));`).join('\n  ')}
  put(u32(atomicExchange(own, ${S}(y)))); put(u32(exchange(own, ${S}(y + x % 2), 5))); put(u32(atomicLoad(own)));
  if (t < 8) { atomicStore(&cells[${base}16 + t].value, ${S}(y)); }
  ${space}Barrier();
  ${UPDATES.map(together).join('\n  ')}
  let sum = &cells[${base}23].value;
  loop { let seen = atomicLoad(sum); if (atomicCompareExchangeWeak(sum, seen, seen + ${S}(t)).exchanged) { break; } }
  ${space}Barrier();
  put(u32(atomicLoad(&cells[${base}16 + t % 8].value)));`,
    { inputs: space === 'storage' ? [new Uint32Array(128)] : [] },
  );
}

export const synchronizationCases = () => [
  ...['u32', 'i32'].flatMap((S) => ['storage', 'workgroup'].map((space) => atomics(S, space))),

  threaded(
    'barriers',
    `var<workgroup> cells: array<u32, 48>;
var<private> kept: array<u32, 2>;
fn rotate(t: u32, value: u32, by: u32) -> u32 {
  cells[t] = value;
  workgroupBarrier();
  let taken = cells[(t + by) % 48];
  workgroupBarrier();
  if (by == 3) { return taken + 1; }
  return taken;
}
fn scan(t: u32, value: ptr<function, u32>) {
  for (var by = 1u; by < 48; by *= 2) { let left = rotate(t, *value, 48 - by); if (t >= by) { *value += left; } }
}`,
    `let flag = x > y; let half = f32(x % 64) / 2; let v = vec3(x, y, t);
  var own = array(x, y, 1u); var m = mat2x2f(half, 1, 2, 3); var sum = x; kept[t % 2] = y;
  scan(t, &sum); put(sum);
  put(x * 3 + rotate(t, y, 1) * (y - rotate(t, x, 3))); put(rotate(t, rotate(t, x, 2), 5));
  putb(group.x == 0 && rotate(t, x, 7) > y);
  for (var i = 0u; i < 5; i++) {
    let early = own[i % 3];
    var late = 0u;
    if (i == 1) { continue; }
    if (i % 2 == group.x) { late = rotate(t, early, i); } else { for (var j = 0u; j < i; j++) { late += rotate(t, late + t, j); } }
    switch (i + group.x) { case 2: { own[1] = rotate(t, late, 9); } case 3: { break; } default: { workgroupBarrier(); m[i % 2].x += 1; } }
    if (i + group.x == 4) { break; }
    own[i % 3] += late; put(early + late);
  }
  var round = 0u;
  loop { let before = sum; if (round == 1) { continue; } sum++; continuing { sum += rotate(t, before, 1); round++; break if round == 3; } }
  put(sum); putb(flag); putf(half); put(v[y % 3]); put(own[x % 3]); putf(m[0].x + m[1].x); put(kept[x % 2]);
  if (group.x == 1) { return; }
  put(rotate(t, sum, 11));`,
    { size: 48 },
  ),

  threaded(
    'storage barriers',
    '@group(0) @binding(2) var<storage, read_write> cells: array<u32>;',
    `for (var i = 1u; i < 4; i++) {
    cells[thread] += x * i;
    storageBarrier();
    put(cells[thread ^ i]);
    storageBarrier();
  }`,
    { inputs: [new Uint32Array(32)] },
  ),

  threaded(
    'uniform loads',
    `struct Plan { rounds: u32, steps: array<vec2u, 2>, on: bool }
var<workgroup> plan: Plan;
var<workgroup> left: u32;
var<workgroup> count: atomic<u32>;`,
    `if (t == 5) { plan = Plan(x % 3 + 1, array(vec2(x, y), vec2(y, 4)), true); left = y % 4 + 1; }
  let copy = workgroupUniformLoad(&plan);
  if (t == 9) { plan.steps[1].y = 50; }
  for (var i = 0u; i < copy.rounds; i++) { workgroupBarrier(); put(copy.steps[i % 2].y); }
  put(workgroupUniformLoad(&plan.steps[group.x]).y); putb(workgroupUniformLoad(&plan.on));
  while (workgroupUniformLoad(&left) > 0) { if (t == 15) { left--; } atomicAdd(&count, t); }
  put(workgroupUniformLoad(&count));`,
  ),
];
