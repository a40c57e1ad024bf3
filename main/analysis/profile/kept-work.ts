/**
 * The work that a compiler cannot take out of a kernel. A bound rests on this and not on the code as written, where a
 * matmul's loop has nine operations for the one that a GPU runs. It errs toward too little.
 */
import { flowsOf, type Operation } from '../../ir/lowered/flows.ts';
import { targetsOf } from '../../ir/lowered/operands.ts';
import { everyInstruction } from '../../ir/lowered/program.ts';
import type { AccessSite, Atom, Instruction, Program } from '../../ir/lowered/program.ts';
import type { Primitive } from '../../ir/primitives.ts';
import { kindOf } from '../../ir/scalars.ts';
import { writtenMemories } from '../execution/trial.ts';

export interface KeptOperation {
  /** The instructions that it adds: none if the next operation takes it in. */
  issues: number;
  readonly isSpecial: boolean;
}

export interface KeptWork {
  readonly operations: ReadonlyMap<Operation, KeptOperation>;
  /** Loads that repeat another, or that can be made before their loop. */
  readonly droppedSites: ReadonlySet<AccessSite>;
  /** Atomics that a driver may make once for a warp, where all its lanes have one address. */
  readonly combinable: ReadonlySet<AccessSite>;
}

/** These ride on the instruction that takes their result. */
const FREE: readonly Primitive[] = ['move', 'bitcast', '!', '~', 'negate', 'abs'];
const SPECIAL = /^(a?(sin|cos|tan)h?|atan2|exp2?|log2?|pow|sqrt|inverseSqrt)$/;
const LOGIC: readonly Primitive[] = ['&', '|', '^'];
const VARYING_INPUTS = ['seat', 'local_invocation_id', 'local_invocation_index'];

const isFloat = ({ scalar }: Atom): boolean => kindOf(scalar) === 'float';

/** Whether one instruction does both. */
function fuses({ primitive: first }: Operation, { primitive: second, target }: Operation): boolean {
  if (LOGIC.includes(second)) return LOGIC.includes(first);
  if (second !== '+' && second !== '-') return false;
  return first === '*' || (!isFloat(target) && ['+', '-', '<<'].includes(first));
}

function combines({ update, target }: Extract<Instruction, { op: 'update' }>): boolean {
  return update !== 'exchange' && update !== 'compare' && !isFloat(target);
}

/** The registers that may differ between lanes, and those that reach more than an address. */
function classify(program: Program): { varying: ReadonlySet<unknown>; wanted: ReadonlySet<unknown> } {
  const flows = flowsOf(program);
  const all = [...everyInstruction(program.body)];
  const lanes = all.flatMap((each) => (each.op === 'input' && VARYING_INPUTS.includes(each.input) ? each.target : []));
  const texels = all.flatMap((each) => (each.op === 'texel' ? each.targets : []));
  const results = all.flatMap((each) =>
    each.op === 'if' ? [each.condition] : each.op !== 'set' && 'args' in each ? each.args : [],
  );
  return { varying: flows.from([...lanes, ...texels, ...flows.loaded]), wanted: flows.into(results) };
}

/** Registers that hold the same value share one of these. */
interface Value {
  readonly key: string;
  /** How many of the loops around it can change it. */
  readonly depth: number;
  /** While another operation may still take that one in. */
  madeBy?: Operation;
}

export function keptWork(program: Program): KeptWork {
  const { varying, wanted } = classify(program);
  const written = new Set(writtenMemories(program));
  const operations = new Map<Operation, KeptOperation>();
  const [droppedSites, combinable] = [new Set<AccessSite>(), new Set<AccessSite>()];
  const held = new Map<Atom, Value>();
  const computed = new Map<string, Value>();
  let count = 0;

  const fresh = (depth: number): Value => ({ key: `#${count++}`, depth });
  const valueOf = (atom: Atom): Value =>
    held.get(atom) ?? { key: 'id' in atom ? `r${atom.id}` : `${atom.value}`, depth: 0 };
  const forget = (body: readonly Instruction[], depth: number): void => {
    for (const each of everyInstruction(body)) for (const target of targetsOf(each)) held.set(target, fresh(depth));
  };
  /** Gives the value, and whether it has to be made here. */
  const compute = (what: string, args: readonly Value[], depth: number): [Value, boolean] => {
    const key = [what, ...args.map((arg) => arg.key)].join(' ');
    const known = computed.get(key);
    const value = known ?? fresh(Math.max(0, ...args.map((arg) => arg.depth)));
    computed.set(key, value);
    return [value, !known && value.depth >= depth];
  };

  const operate = (operation: Operation, depth: number): void => {
    const { primitive, target } = operation;
    const args = operation.args.map(valueOf);
    if (primitive === 'move') return void held.set(target, args[0] as Value);
    const [value, isNeeded] = compute(`${primitive} ${target.scalar}`, args, depth);
    held.set(target, value);
    // Counters and conditions that all lanes share go when a loop is unrolled.
    if (!isNeeded || FREE.includes(primitive) || !wanted.has(target) || !(isFloat(target) || varying.has(target)))
      return;
    const divisor = primitive === '/' && isFloat(target) ? (args[1] as Value) : undefined;
    const isSpecial = SPECIAL.test(primitive) || (!!divisor && divisor.depth >= depth && divisor.key.startsWith('#'));
    // Halves go in pairs.
    operations.set(operation, { issues: target.scalar === 'f16' ? 0.5 : 1, isSpecial });
    const inner = args.find(({ madeBy }) => madeBy && fuses(madeBy, operation));
    if (!inner) return void (value.madeBy = operation);
    (operations.get(inner.madeBy as Operation) as KeptOperation).issues = 0;
    inner.madeBy = undefined;
  };

  const visit = (body: readonly Instruction[], depth: number): void => {
    for (const instruction of body) {
      if (instruction.op === 'set') operate(instruction, depth);
      else if (instruction.op === 'loop') {
        forget(instruction.body, depth + 1);
        visit(instruction.body, depth + 1);
        forget(instruction.body, depth);
      } else if (instruction.op === 'if') {
        for (const branch of [instruction.accept, instruction.reject]) {
          visit(branch, depth);
          forget(branch, depth);
        }
      } else if (instruction.op === 'block') visit(instruction.body, depth);
      else {
        let value = fresh(instruction.op === 'input' || instruction.op === 'length' ? 0 : depth);
        if ('place' in instruction) {
          const { place, site } = instruction;
          const address = [...place.indices.map((index) => index.value), ...(place.from ? [place.from.address] : [])];
          if (instruction.op === 'update' && combines(instruction)) combinable.add(site);
          const { memory, offset, indices } = place;
          const mayChange = memory.space === 'workgroup' || memory.space === 'local' || written.has(memory);
          if (instruction.op === 'load' && !mayChange && !site.isAtomic) {
            const what = `load ${memory.id} ${offset} ${site.bytes} ${indices.map(({ stride }) => stride).join()}`;
            const [loaded, isNeeded] = compute(what, address.map(valueOf), depth);
            if (!isNeeded) droppedSites.add(site);
            value = loaded;
          }
        }
        targetsOf(instruction).forEach((target, i) => held.set(target, { ...value, key: `${value.key}.${i}` }));
      }
    }
  };
  visit(program.body, 0);
  return { operations, droppedSites, combinable };
}
