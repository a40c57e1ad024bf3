/** Generates CUDA C++ from a lowered kernel. The code holds numbers and fixed words, and none of the shader's text. */
import {
  bodiesOf,
  everyInstruction,
  zeroedWorkgroupMemories,
  type Atom,
  type Barrier,
  type Input,
  type Instruction,
  type Program,
} from '../../ir/lowered/program.ts';
import { isLeftToLaunch } from '../../ir/lowered/descriptors.ts';
import { identityOf } from '../../ir/lowered/lane-expansions.ts';
import { locate } from '../../ir/source.ts';
import { HELPERS, PROVIDED_BY } from './helpers.ts';
import {
  accessCode,
  clearCode,
  constantDeclaration,
  fenceCode,
  lengthName,
  ownDeclarations,
  parameterList,
  zeroCode,
} from './memory-code.ts';
import { atomCode, C_TYPES, operationCode } from './scalar-code.ts';
import type { Signature } from './signature.ts';

export const ENTRY_POINT = 'kernel';
export const WARP_SIZE = 32;

/**
 * A block up to this size fits whatever registers its threads use. Declaring a bound makes the compiler save registers
 * by putting off loads, which cost the SPH kernel 20%.
 */
const ROOMY_BLOCK = 256;
const REGISTERS_A_LINE = 16;
const INPUTS: Readonly<Record<Input, (axis: string) => string>> = {
  local_invocation_id: (axis) => `threadIdx.${axis}`,
  local_invocation_index: () => 'thread',
  seat: () => 'thread',
  workgroup_id: (axis) => `blockIdx.${axis}`,
  num_workgroups: (axis) => `gridDim.${axis}`,
  subgroup_size: () => String(WARP_SIZE),
};

const indented = (lines: readonly string[]): string[] => lines.map((line) => `  ${line}`);

function hasLanes(body: readonly Instruction[]): boolean {
  for (const each of everyInstruction(body))
    if (each.op === 'lanes' || (each.op === 'barrier' && each.barrier.waitsFor === 'subgroup')) return true;
  return false;
}

/** Waiting orders memory among those who wait, so only a wider order needs a fence too. */
function barrierCode({ waitsFor, scope }: Barrier, mask: string): string[] {
  const fence = fenceCode(scope);
  if (!waitsFor) return [fence];
  const wait = waitsFor === 'workgroup' ? '__syncthreads();' : `__syncwarp(${mask});`;
  return scope === waitsFor || scope === 'subgroup' ? [wait] : [fence, wait];
}

/** The labels outside it that an instruction may jump to. */
function exitsOf(instruction: Instruction): number[] {
  if (instruction.op === 'break') return [instruction.label];
  const inner = bodiesOf(instruction).flatMap((body) => body.flatMap(exitsOf));
  return [...new Set(inner)].filter((label) => instruction.op !== 'block' || label !== instruction.label);
}

function lanesCode({ operation, targets, args }: Extract<Instruction, { op: 'lanes' }>, mask: string): string[] {
  return targets.map((target, i) => {
    const value = atomCode(args[i] ?? target);
    const assigned = (code: string): string => `${atomCode(target)} = ${code};`;
    if (operation.kind === 'ballot') return assigned(i === 0 ? `__ballot_sync(${mask}, ${value})` : '0');
    if (!('combine' in operation)) {
      return assigned(
        `shuffle(${mask}, ${value}, ${operation.kind === 'first' ? `__ffs(${mask}) - 1` : atomCode(args.at(-1) as Atom)})`,
      );
    }
    const { scalar } = target;
    const { cluster = WARP_SIZE } = operation;
    const among = cluster < WARP_SIZE ? `(${mask} & ${2 ** cluster - 1}u << (thread & ${WARP_SIZE - cluster}))` : mask;
    if (scalar === 'bool' && operation.kind === 'reduce' && operation.combine !== '^')
      return assigned(`__${operation.combine === '&' ? 'all' : 'any'}_sync(${among}, ${value})`);
    const type = C_TYPES[scalar];
    const combine = `[](${type} a, ${type} b) -> ${type} { return ${operationCode(operation.combine, [target, target], scalar, ['a', 'b'])}; }`;
    const identity = atomCode(identityOf(operation.combine, scalar));
    return assigned(
      `combine_lanes<${operation.kind.toUpperCase()}>(${among}, thread % ${WARP_SIZE}, ${value}, ${identity}, ${combine})`,
    );
  });
}

/**
 * A warp's threads need not meet again after they part, so a kernel with subgroup operations keeps a mask of those that
 * the IR counts as active. Its threads cannot jump, since each has to take part in the vote: they set `leaving` instead.
 */
class Writer {
  private readonly votes: boolean;
  private masks = 0;
  private line = 0;

  constructor(
    private readonly program: Program,
    private readonly signature: Signature,
  ) {
    this.votes = hasLanes(program.body);
  }

  all(body: readonly Instruction[], mask: string): string[] {
    const cut = this.votes
      ? body.findIndex((instruction) => exitsOf(instruction).length > 0) + 1 || body.length
      : body.length;
    const lines = body.slice(0, cut).flatMap((instruction) => this.one(instruction, mask));
    const rest = body.slice(cut);
    if (rest.length === 0) return lines;
    const [vote, staying] = this.vote(rest, mask, 'leaving < 0');
    return [...lines, ...vote, 'if (leaving < 0) {', ...indented(this.all(rest, staying)), '}'];
  }

  private vote(body: readonly Instruction[], mask: string, condition: string): [lines: string[], mask: string] {
    if (!this.votes || !hasLanes(body)) return [[], mask];
    const name = `mask${++this.masks}`;
    return [[`const unsigned ${name} = __ballot_sync(${mask}, ${condition});`], name];
  }

  private loop(body: readonly Instruction[], mask: string): string[] {
    if (!this.votes) return ['for (;;) {', ...indented(this.all(body, mask)), '}'];
    const own = `mask${++this.masks}`;
    const vote = hasLanes(body) ? [`${own} = __ballot_sync(${own}, leaving < 0);`] : [];
    return [`for (unsigned ${own} = ${mask}; leaving < 0;) {`, ...indented([...this.all(body, own), ...vote]), '}'];
  }

  private branch({ condition, accept, reject }: Extract<Instruction, { op: 'if' }>, mask: string): string[] {
    const [vote, taken] = this.vote([...accept, ...reject], mask, atomCode(condition));
    const otherwise = (): string[] =>
      reject.length > 0 ? ['} else {', ...indented(this.all(reject, `(${mask} & ~${taken})`))] : [];
    return [...vote, `if (${atomCode(condition)}) {`, ...indented(this.all(accept, taken)), ...otherwise(), '}'];
  }

  private block({ label, body }: Extract<Instruction, { op: 'block' }>, mask: string): string[] {
    const lines = this.all(body, mask);
    if (!body.some((instruction) => exitsOf(instruction).includes(label))) return lines;
    return [...lines, this.votes ? `if (leaving == ${label}) leaving = -1;` : `end${label}:;`];
  }

  private one(instruction: Instruction, mask: string): string | string[] {
    switch (instruction.op) {
      case 'set':
        return `${atomCode(instruction.target)} = ${operationCode(instruction.primitive, instruction.args, instruction.target.scalar)};`;
      case 'input':
        return `${atomCode(instruction.target)} = ${INPUTS[instruction.input]('xyz'.charAt(instruction.axis))};`;
      case 'length':
        return `${atomCode(instruction.target)} = ${lengthName(this.signature, instruction.memory)};`;
      case 'load':
      case 'store':
      case 'update':
        return accessCode(this.signature, instruction);
      case 'zero':
        return clearCode(instruction.memory);
      case 'undefine':
      case 'print':
        return [];
      case 'stray':
        return zeroCode(instruction.targets);
      case 'barrier':
        return barrierCode(instruction.barrier, mask);
      case 'lanes':
        return lanesCode(instruction, mask);
      case 'if':
        return this.branch(instruction, mask);
      case 'loop':
        return this.loop(instruction.body, mask);
      case 'block':
        return this.block(instruction, mask);
      case 'break':
        return this.votes ? `leaving = ${instruction.label};` : `goto end${instruction.label};`;
      case 'step': {
        const { source, rules } = this.program.kernel;
        const { line } = locate(source, instruction.span.start);
        return line === this.line ? [] : `// ${rules.name} line ${(this.line = line)}`;
      }
      default:
        throw new Error('A kernel with textures has no CUDA');
    }
  }
}

function registerDeclarations({ registers }: Program): string[] {
  return Object.entries(C_TYPES).flatMap(([scalar, type]) => {
    const names = registers.filter((register) => register.scalar === scalar).map(atomCode);
    const lines = Math.ceil(names.length / REGISTERS_A_LINE);
    return Array.from(
      { length: lines },
      (_, i) => `${type} ${names.slice(i * REGISTERS_A_LINE, (i + 1) * REGISTERS_A_LINE).join(', ')};`,
    );
  });
}

function helpersFor(code: string): string[] {
  const wanted = new Set(code.match(/\w+/g));
  for (const name of wanted) if (Object.hasOwn(PROVIDED_BY, name)) wanted.add(PROVIDED_BY[name] as string);
  return HELPERS.filter(([name]) => wanted.has(name)).map(([, helper]) => helper);
}

/** Why a kernel cannot become CUDA, if it cannot. */
export function cudaProblem({ memories, sites, kernel, usesAddresses, usesSubgroups }: Program): string | undefined {
  if (usesAddresses) return 'it uses device addresses';
  if (kernel.globals.some(isLeftToLaunch)) return 'it has an array of descriptors whose length the launch decides';
  if (memories.some(({ space }) => space === 'texture')) return 'it uses a texture';
  if (sites.some(({ isAtomic, bytes }) => isAtomic && bytes < 4)) return 'it has an atomic of under 32 bits';
  return !usesSubgroups || (kernel.subgroupSize ?? WARP_SIZE) === WARP_SIZE
    ? undefined
    : `it needs subgroups of ${kernel.subgroupSize}, and a warp has ${WARP_SIZE}`;
}

export function generateCuda(program: Program, signature: Signature): string {
  const { memories, sites, kernel } = program;
  const [x, y, z] = kernel.workgroupSize;
  const threads = x * y * z;
  const shared = zeroedWorkgroupMemories(program);
  const lastWarp =
    threads % WARP_SIZE === 0
      ? ''
      : `thread >= ${threads - (threads % WARP_SIZE)} ? ${2 ** (threads % WARP_SIZE) - 1}u : `;
  const body = [
    ...ownDeclarations(memories),
    ...registerDeclarations(program),
    // With these the compiler drops the bounds tests that cannot fail, which would keep it from merging loads.
    ...kernel.workgroupSize.map((size, axis) => `__builtin_assume(threadIdx.${'xyz'.charAt(axis)} < ${size});`),
    `const unsigned thread = ${y * z === 1 ? 'threadIdx.x' : `threadIdx.x + ${x} * (threadIdx.y + ${y} * threadIdx.z)`};`,
    ...(hasLanes(program.body) ? [`const unsigned mask0 = ${lastWarp}~0u;`, 'int leaving = -1;'] : []),
    ...shared.map((memory) => clearCode(memory, threads)),
    ...(shared.length > 0 ? ['__syncthreads();'] : []),
    ...new Writer(program, signature).all(program.body, 'mask0'),
  ];
  const parameters = parameterList(signature, (memory) =>
    sites.some((site) => site.memory === memory && site.kind !== 'load'),
  );
  const entry = [
    `// Launch in blocks of ${x} x ${y} x ${z} threads. A length counts the elements of a runtime-sized array.`,
    `extern "C" __global__ void ${threads > ROOMY_BLOCK ? `__launch_bounds__(${threads}, 1) ` : ''}${ENTRY_POINT}(`,
    `${parameters.map((parameter) => `    ${parameter}`).join(',\n')}) {`,
    ...indented(body),
    '}',
  ].join('\n');
  const constants = memories.filter(({ space }) => space === 'constant').map(constantDeclaration);
  return `${[`// Generated by Kernelscope from ${kernel.rules.name}.`, ...helpersFor(entry), ...constants, entry].join('\n\n')}\n`;
}
