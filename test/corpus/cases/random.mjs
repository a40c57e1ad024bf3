// Seeded random programs on integers. They always end, stay in bounds and have no race, so their results are exact.
import { seeded, times } from '../seeded.mjs';
import { INPUT } from './threaded.mjs';

const SIZE = 8;
const TYPES = ['u32', 'u32', 'i32', 'bool', 'vec3u', 'List', 'Pair', 'Bag'];
const STRUCTS = `alias List = array<u32, 3>;
struct Pair { a: i32, v: vec3u }
struct Bag { on: bool, list: List, pairs: array<Pair, 2> }
fn fold_List(x: List) -> u32 { return x[0] + 3 * x[1] + 5 * x[2]; }
fn fold_vec3u(x: vec3u) -> u32 { return dot(x, vec3(7, 11, 13)); }
fn fold_Pair(x: Pair) -> u32 { return u32(x.a) ^ fold_vec3u(x.v); }
fn fold_Bag(x: Bag) -> u32 { return u32(x.on) + fold_List(x.list) + fold_Pair(x.pairs[0]) - fold_Pair(x.pairs[1]); }`;

/** The parts of each type. A number stands for an index below it. */
const PARTS = {
  vec3u: [['u32', '.y']],
  List: [['u32', 3]],
  Pair: [
    ['i32', '.a'],
    ['vec3u', '.v'],
  ],
  Bag: [
    ['bool', '.on'],
    ['List', '.list'],
    ['Pairs', '.pairs'],
  ],
  Pairs: [['Pair', 2]],
};

const leadsTo = (from, to) => from === to || (PARTS[from] ?? []).some(([part]) => leadsTo(part, to));
const folded = (type, code) => (type in PARTS ? `fold_${type}(${code})` : `u32(${code})`);

class Writer {
  names = 0;
  functions = [];
  /** What is in scope. Nothing here is a constant, since WGSL rejects constants that overflow. */
  scope = [
    { code: 'mixed', type: 'u32', isMutable: true },
    { code: 'bag', type: 'Bag', isMutable: true },
  ];
  /** The calls that the function may still make, which bounds the inlined size. */
  calls = 0;

  constructor(seed) {
    this.random = seeded(seed);
  }

  pick(choices) {
    return choices[this.random(choices.length)];
  }

  choose(...makers) {
    return this.pick(makers.filter(Boolean))();
  }

  index(count, depth) {
    return depth > 0 && this.random(2) ? `[${this.value('u32', depth - 1)} % ${count}]` : `[${this.random(count)}]`;
  }

  /** A name, or a part of one. */
  place(type, depth, accepts = () => true) {
    const roots = this.scope.filter((root) => leadsTo(root.type, type) && accepts(root));
    if (roots.length === 0) return null;
    let { code, type: at } = this.pick(roots);
    while (at !== type) {
      const [part, step] = this.pick(PARTS[at].filter(([candidate]) => leadsTo(candidate, type)));
      const count = at === 'vec3u' && this.random(2) ? 3 : step;
      // WGSL takes no address of a vector's component.
      if (at === 'vec3u' && accepts.isAddress) return null;
      code += typeof count === 'number' ? this.index(count, depth) : step;
      at = part;
    }
    return code;
  }

  address(type, depth) {
    const place = this.place(
      type,
      depth,
      Object.assign(({ isLocal }) => isLocal, { isAddress: true }),
    );
    return place && `&${place}`;
  }

  call(callee, depth) {
    this.calls--;
    const pointer = callee.pointee ? [this.address(callee.pointee, depth)] : [];
    if (pointer.includes(null)) return null;
    return `${callee.name}(${[...pointer, ...callee.parameters.map((type) => this.value(type, depth))].join(', ')})`;
  }

  value(type, depth) {
    const of = (wanted) => this.value(wanted, depth - 1);
    const callee = this.pick(this.functions.filter(({ result }) => result === type));
    const called = depth > 0 && callee && this.calls > 0 && this.random(3) === 0 && this.call(callee, depth - 1);
    if (called) return called;
    if (depth <= 0 || this.random(5) === 0) return this.place(type, depth);
    if (type === 'List') return `List(${of('u32')}, ${of('u32')}, ${of('u32')})`;
    if (type === 'Pair') return `Pair(${of('i32')}, ${of('vec3u')})`;
    if (type === 'Bag') return `Bag(${of('bool')}, ${of('List')}, array(${of('Pair')}, Pair()))`;
    if (type === 'bool') {
      const compared = this.pick(['u32', 'i32']);
      return this.choose(
        () => `((${of(compared)}) ${this.pick(['<', '<=', '>', '>=', '==', '!='])} ${of(compared)})`,
        () => `(${of('u32')} % 3 == 0)`,
        () => `(${of('bool')} ${this.pick(['&&', '||', '&&', '||', '&', '|', '!='])} ${of('bool')})`,
        () => `!${of('bool')}`,
      );
    }
    const isVector = type === 'vec3u';
    return this.choose(
      () => `(${of(type)} ${this.pick(['+', '-', '*', '/', '%', '&', '|', '^'])} ${of(type)})`,
      () =>
        `(${of(type)} ${this.pick(['+', '-', '*'])} ${of(type)} ${this.pick(['+', '-', '*', '/', '%'])} ${1 + this.random(99)})`,
      () => `(${of(type)} ${this.pick(['<<', '>>'])} ${of(isVector ? type : 'u32')})`,
      () => `${this.pick(['min', 'max'])}(${of(type)}, ${of(type)})`,
      () => `${this.pick(['~', 'abs', 'reverseBits', 'countOneBits', type === 'i32' ? '-' : '~'])}(${of(type)})`,
      () => `select(${of(type)}, ${of(type)}, ${of('bool')})`,
      isVector && (() => `vec3(${of('u32')}, ${of(type)}.${this.pick(['zx', 'yy', 'xy'])})`),
      !isVector && (() => `${type}(${of(this.pick(['u32', 'i32', 'bool']))})`),
      type === 'u32' &&
        (() => `${this.pick([() => `(${of('List')})`, () => `(${of('vec3u')})`])()}${this.index(3, depth)}`),
    );
  }

  declare() {
    const [type, name] = [this.pick(TYPES), `v${this.names++}`];
    const pointer = this.random(4) === 0 && this.address(type, 2);
    const isMutable = !!pointer || this.random(3) > 0;
    const initializer = pointer || this.value(type, 3);
    this.scope.push({ code: pointer ? `(*${name})` : name, type, isMutable, isLocal: isMutable });
    if (pointer || !isMutable) return `let ${name} = ${initializer};`;
    // Never without an initializer: on Vulkan, Dawn does not zero such a variable again in a loop.
    return this.random(5) ? `var ${name} = ${initializer};` : `var ${name} = ${type}();`;
  }

  assign() {
    const type = this.pick(TYPES);
    const target = this.place(type, 2, ({ isMutable }) => isMutable);
    if (type === 'u32' && this.random(6) === 0) return `${target}${this.pick(['++', '--'])};`;
    const operator = ['u32', 'i32', 'vec3u'].includes(type) ? this.pick(['', '+', '-', '^', '*']) : '';
    return `${target} ${operator}= ${this.value(type, 3)};`;
  }

  /** Every name that the block declares goes into `mixed`, so that no wrong value is lost. */
  statements(context, count = 1 + this.random(3)) {
    const outer = this.scope.length;
    const lines = times(count, () => this.statement({ ...context, depth: context.depth - 1 }));
    const mixes = this.scope.splice(outer).map(({ type, code }) => `mixed = mixed * 33 + ${folded(type, code)};`);
    return [...lines, ...mixes].join('\n');
  }

  /** `isUniform` says that all of the workgroup gets here together, so that it may have a barrier. */
  statement(context) {
    const { depth, isUniform, exits } = context;
    const staysUniform = isUniform && this.random(3) > 0;
    const inner = { ...context, isUniform: staysUniform, exits: isUniform && !staysUniform ? [] : exits };
    const uniform = () => `((group.x + ${this.pick(context.counters ?? ['0u'])} + ${this.random(6)}) % 6)`;
    const condition = (isShared) => (isShared ? `${uniform()} < 3` : this.value('bool', 3));
    const block = (more) => `{\n${this.statements({ ...inner, ...more })}\n}`;
    const loop = () => {
      const i = `i${this.names++}`;
      const bound = `${staysUniform ? uniform() : this.value('u32', 1)} % 4`;
      const body = this.statements({
        ...inner,
        exits: [...inner.exits, 'break', 'continue'],
        counters: staysUniform ? [...context.counters, i] : context.counters,
      });
      return this.choose(
        () => `for (var ${i} = 0u; ${i} < ${bound}; ${i}++) {\n${body}\n}`,
        () => `var ${i} = 0u; while (${i} <= ${bound}) {\n${i}++;\n${body}\n}`,
        () => `var ${i} = 0u; loop {\n{ ${body} }\ncontinuing { ${this.assign()} ${i}++; break if ${i} > ${bound}; } }`,
      );
    };
    const exit = () => {
      const kind = this.pick(exits);
      const result = kind === 'return' ? this.value(context.result, 2) : '';
      return `if (${condition(isUniform)}) { ${kind} ${result}; }`;
    };
    const choice = () => {
      const arm = () => block({ exits: [...inner.exits, 'break'] });
      const selector = staysUniform ? uniform() : `${this.value('u32', 2)} % 6`;
      return `switch (${selector}) { case 0, 3: ${arm()} case 1, default: ${arm()} case 4: ${arm()} }`;
    };
    const exchange = () => {
      const target = this.place('u32', 1, ({ isMutable }) => isMutable);
      return `${target} += exchange(t, ${this.value('u32', 2)}, ${this.value('u32', 1)});`;
    };
    return this.choose(
      () => this.declare(),
      () => this.assign(),
      () => this.assign(),
      exits.length > 0 && exit,
      isUniform && exchange,
      isUniform && exchange,
      depth > 0 && loop,
      depth > 0 && (() => `if (${condition(staysUniform)}) ${block()}${this.random(2) ? ` else ${block()}` : ''}`),
      depth > 0 && this.random(2) && choice,
    );
  }

  function() {
    const [name, result] = [`f${this.names++}`, this.pick(TYPES)];
    const pointee = this.random(2) ? this.pick(TYPES) : null;
    const parameters = times(this.random(3), () => this.pick(TYPES));
    const outer = this.scope.length;
    this.calls = 1;
    this.scope.push(...parameters.map((type, i) => ({ code: `p${i}`, type })));
    if (pointee) this.scope.push({ code: '(*p)', type: pointee, isMutable: true, isLocal: true });
    const list = [
      ...(pointee ? [`p: ptr<function, ${pointee}>`] : []),
      ...parameters.map((type, i) => `p${i}: ${type}`),
    ];
    const body = `${this.statements({ depth: 2, exits: ['return'], result })}\nreturn ${this.value(result, 2)};`;
    this.scope.length = outer;
    this.functions.push({ name, result, pointee, parameters });
    return `fn ${name}(${list.join(', ')}) -> ${result} {\n${body}\n}`;
  }

  module() {
    const functions = times(3, () => this.function());
    this.calls = 5;
    this.scope.push({ code: 'own', type: 'Bag', isMutable: true, isLocal: true }, { code: 't', type: 'u32' });
    return `${STRUCTS}
@group(0) @binding(0) var<storage, read_write> out: array<vec4u>;
@group(0) @binding(1) var<storage> input: array<vec4u>;
var<workgroup> cells: array<u32, ${SIZE}>;
var<private> mixed: u32;
var<private> bag: Bag;
fn exchange(t: u32, value: u32, other: u32) -> u32 {
  cells[t] = value;
  workgroupBarrier();
  let taken = cells[other % ${SIZE}];
  workgroupBarrier();
  return taken;
}
fn bag_of(a: vec4u, b: vec4u) -> Bag {
  return Bag(a.x > b.x, List(a.x, a.y % 40, b.w), array(Pair(i32(a.w), b.xyz), Pair(i32(b.y % 9) - 4, a.zwx % 7)));
}
${functions.join('\n')}
@compute @workgroup_size(${SIZE})
fn main(@builtin(local_invocation_index) t: u32, @builtin(workgroup_id) group: vec3u) {
let thread = group.x * ${SIZE} + t;
mixed = input[thread].x;
bag = bag_of(input[thread + 32], input[thread + 64]);
var own = bag_of(input[thread + 96], input[thread + 128]);
${this.statements({ depth: 3, isUniform: true, exits: [], counters: ['0u'] }, 6)}
out[thread] = vec4(mixed, fold_Bag(bag), fold_Bag(own), 1);
}`;
  }
}

export function randomCases(first, count) {
  return times(count, (i) => ({
    label: `seed ${first + i}`,
    code: new Writer(first + i).module(),
    words: 4 * SIZE * 4,
    inputs: [INPUT],
    grid: [4],
  }));
}
