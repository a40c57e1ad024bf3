/**
 * Blocks and branches as ifs, loops and switches, by the merge instructions that Vulkan requires. A phi becomes a
 * variable, which each branch to its block assigns on the way, so that it never changes on a path that leads elsewhere.
 */
import { invalid, nameOfOp, operand, refuse, type Instruction } from '../binary/instruction.ts';
import type { Block, Module, SpirvFunction } from '../binary/module.ts';
import type { Folding } from './folding.ts';
import { endsInJump, type Arm, type Step, type Test } from './steps.ts';

/** SPIR-V's own limit. */
const MOST_NESTING = 1023;
/** No block has this label. */
const NOWHERE = 0;

/** A block that a branch out of a construct leads to. */
interface Target {
  readonly jump: 'break' | 'continue';
  readonly label: number;
  readonly isLoop?: true;
  isUsed?: true;
}

/** Without `from`, the phis have their values already. */
interface Edge {
  readonly from: Block | null;
  readonly to: number;
}

interface Copy {
  readonly phi: Instruction;
  readonly value: number;
}

/** The targets of a switch, each with its values. */
function casesOf(module: Module, exit: Instruction): Map<number, bigint[]> {
  const words = module.typeOf(operand(exit, 0))?.operands[0] === 64 ? 2 : 1;
  const cases = new Map<number, bigint[]>();
  for (let i = 2; i < exit.operands.length; i += words + 1) {
    const value = BigInt(operand(exit, i)) | (words === 2 ? BigInt(operand(exit, i + 1)) << 32n : 0n);
    const target = operand(exit, i + words);
    if (!cases.get(target)?.push(value)) cases.set(target, [value]);
  }
  return cases.has(operand(exit, 1)) ? cases : cases.set(operand(exit, 1), []);
}

export function successorsOf(module: Module, exit: Instruction): Iterable<number> {
  if (exit.op === 'Switch') return casesOf(module, exit).keys();
  return new Set(
    exit.op === 'Branch' ? exit.operands : exit.op === 'BranchConditional' ? exit.operands.slice(1, 3) : [],
  );
}

function negated(test: Test): Test {
  return { ...test, isNegated: !test.isNegated };
}

/** An arm that ends in a jump needs no `else` after it. */
function choice(test: Test, accept: Step[], reject: Step[]): Step[] {
  const turns = accept.length === 0 || (endsInJump(reject) && (!endsInJump(accept) || reject.length < accept.length));
  const [first, second] = turns ? [reject, accept] : [accept, reject];
  const step = { kind: 'if', at: test.at, test: turns ? negated(test) : test, accept: first } as const;
  return endsInJump(first) ? [{ ...step, reject: [] }, ...second] : [{ ...step, reject: second }];
}

function append(steps: Step[], more: readonly Step[]): void {
  for (const step of more) steps.push(step);
}

class Structurer {
  private readonly targets = new Map<number, Target>();
  private readonly entered = new Set<number>();
  private readonly reached = new Set<number>();
  private readonly predecessors = new Map<number, number>();
  /** By `${from} ${to}`. */
  private readonly copies = new Map<string, Copy[]>();
  private depth = 0;

  constructor(
    private readonly module: Module,
    private readonly blocks: SpirvFunction['blocks'],
    private readonly folding: Folding,
  ) {
    for (const [label, { phis, exit }] of blocks) {
      for (const to of successorsOf(module, exit)) this.predecessors.set(to, (this.predecessors.get(to) ?? 0) + 1);
      for (const phi of phis) {
        for (let i = 0; i < phi.operands.length; i += 2) {
          const [value, key] = [operand(phi, i), `${operand(phi, i + 1)} ${label}`];
          if (value === phi.result || module.definition(value).op === 'Undef') continue;
          if (!this.copies.get(key)?.push({ phi, value })) this.copies.set(key, [{ phi, value }]);
        }
      }
    }
  }

  /** The steps from taking an edge until they jump away, or come to `end` and so run off their last. */
  follow(start: Edge | null, end: number, steps: Step[] = []): Step[] {
    this.nest(1);
    for (let edge = start, at = start?.from?.exit; edge;) {
      const { from, to } = edge;
      if (from) append(steps, this.assignments(from, to));
      this.reached.add(to);
      if (to === end) break;
      const block = this.blocks.get(to) ?? invalid(`a branch leads to %${to}, which is no block of its function`);
      at = from?.exit ?? at ?? block.label;
      const target = this.targets.get(to);
      if (target) {
        steps.push(this.jump(target, block, at));
        break;
      }
      if (this.entered.has(to)) invalid(`the branches to %${to} are not structured`);
      this.entered.add(to);
      edge = block.merge?.op === 'LoopMerge' ? this.loop(block, block.merge, steps) : this.contents(block, end, steps);
    }
    this.depth--;
    return steps;
  }

  private nest(levels: number): void {
    if ((this.depth += levels) > MOST_NESTING) refuse(`Nesting more than ${MOST_NESTING} deep`);
  }

  /** Optimizers turn each early return into a jump to the one that is left. */
  private jump(target: Target, { phis, body, exit }: Block, at: Instruction): Step {
    if (exit.op === 'Return' && phis.length + body.length === 0 && !target.isLoop)
      return { kind: 'return', at, value: null };
    target.isUsed = true;
    return { kind: target.jump, at, label: target.label };
  }

  private within<T>(block: number, target: Target, work: () => T): T {
    const outer = this.targets.get(block);
    this.targets.set(block, target);
    const result = work();
    if (outer) this.targets.set(block, outer);
    else this.targets.delete(block);
    return result;
  }

  private after(merge: number): Edge | null {
    return this.reached.has(merge) ? { from: null, to: merge } : null;
  }

  /** They are meant to happen at once, so a phi that another's new value needs is assigned after it. */
  private assignments({ label, exit: at }: Block, to: number): Step[] {
    const copies = this.copies.get(`${label.result} ${to}`) ?? [];
    const readers = new Map<number, number>();
    const count = ({ phi, value }: Copy, change: number): void =>
      this.folding.eachLeaf([value], at, (id) => id !== phi.result && readers.set(id, (readers.get(id) ?? 0) + change));
    const isNeeded = ({ phi }: Copy): boolean => !!readers.get(phi.result);
    for (const copy of copies) count(copy, 1);
    const [steps, held]: [Step[], Step[]] = [[], []];
    for (const copy of [...copies.filter((each) => !isNeeded(each)), ...copies.filter(isNeeded)]) {
      count(copy, -1);
      steps.push({ kind: isNeeded(copy) ? 'hold' : 'assign', at, ...copy });
      if (isNeeded(copy)) held.push({ kind: 'assign', at, phi: copy.phi, value: null });
    }
    return [...steps, ...held];
  }

  private loop(header: Block, at: Instruction, steps: Step[]): Edge | null {
    const [merge, next, own] = [operand(at, 0), operand(at, 1), header.label.result];
    const label = at.position;
    const [body, continuing] = this.within(merge, { jump: 'break', label, isLoop: true }, () => {
      const first: Step[] = [];
      this.within(next, { jump: 'continue', label, isLoop: true }, () =>
        this.follow(this.contents(header, next, first), next, first),
      );
      return [first, next === own ? [] : this.follow(this.after(next), own)];
    }) as [Step[], Step[]];
    const [first] = body;
    const exit = first?.kind === 'if' && first.accept.length === 1 && first.reject.length === 0 && first.accept[0];
    const test = exit && exit.kind === 'break' && exit.label === label ? negated(first.test) : null;
    steps.push({ kind: 'loop', at, label, test, body: test ? body.slice(1) : body, continuing });
    return this.after(merge);
  }

  private contents(block: Block, end: number, steps: Step[]): Edge | null {
    const { body, exit: at } = block;
    for (const instruction of body)
      if (!this.folding.inline(instruction.result)) steps.push({ kind: 'run', at: instruction });
    const merge = block.merge?.op === 'SelectionMerge' ? block.merge : null;
    switch (at.op) {
      case 'Branch':
        return { from: block, to: operand(at, 0) };
      case 'BranchConditional':
        return merge ? this.selection(block, merge, steps) : this.fork(block, end, steps);
      case 'Switch':
        return this.selection(block, merge ?? invalid('a switch has no merge block'), steps);
      case 'Return':
      case 'ReturnValue':
      case 'Unreachable':
        steps.push({ kind: 'return', at, value: at.op === 'ReturnValue' ? operand(at, 0) : null });
        return null;
      default:
        return refuse(nameOfOp(at));
    }
  }

  private arms(from: Block, end: number): Step[] {
    const { exit: at } = from;
    const [accept, reject] = [operand(at, 1), operand(at, 2)];
    const test = { at, value: operand(at, 0), isNegated: false };
    const first = this.follow({ from, to: accept }, end);
    if (accept === reject) return [{ kind: 'if', at, test, accept: [], reject: [] }, ...first];
    return choice(test, first, this.follow({ from, to: reject }, end));
  }

  /** A branch with no merge block of its own leaves a construct on one side. */
  private fork(from: Block, end: number, steps: Step[]): Edge | null {
    const { exit: at } = from;
    const sides = [operand(at, 1), operand(at, 2)];
    const leaving = sides.find((to) => this.targets.has(to) && to !== end) ?? sides.find((to) => this.targets.has(to));
    const staying = sides.find((to) => to !== leaving);
    if (leaving === undefined || staying === undefined) {
      append(steps, this.arms(from, end));
      return null;
    }
    const test = { at, value: operand(at, 0), isNegated: leaving !== sides[0] };
    steps.push({ kind: 'if', at, test, accept: this.follow({ from, to: leaving }, NOWHERE), reject: [] });
    return { from, to: staying };
  }

  private selection(header: Block, at: Instruction, steps: Step[]): Edge | null {
    const merge = operand(at, 0);
    const target: Target = { jump: 'break', label: at.position };
    const body = this.within(merge, target, () =>
      header.exit.op === 'Switch' ? this.switch(header, merge, target.label) : this.arms(header, merge),
    );
    const isLabelled = body.length === 1 && body[0]?.kind === 'switch' && body[0].label === target.label;
    append(steps, target.isUsed && !isLabelled ? [{ kind: 'block', at, label: target.label, body }] : body);
    return this.after(merge);
  }

  /** A case that another falls into comes after a block around the switch, which both leave to get there. */
  private switch(from: Block, merge: number, label: number): Step[] {
    const { exit: at } = from;
    const cases = casesOf(this.module, at);
    if (cases.size === 1) return this.follow({ from, to: operand(at, 1) }, merge);
    const fallenInto = [...cases.keys()]
      .flatMap((to) => (this.targets.has(to) ? [] : (this.blocks.get(to) ?? [])))
      .filter((block) => (this.predecessors.get(block.label.result) ?? 0) > (block.merge?.op === 'LoopMerge' ? 2 : 1))
      .map((block) => block.label)
      .sort((a, b) => a.position - b.position);
    const endBefore = (i: number): number => fallenInto[i]?.result ?? merge;
    this.nest(fallenInto.length);
    for (const { result, position } of fallenInto) this.targets.set(result, { jump: 'break', label: position });

    const arms = Array.from(cases, ([to, values]): Arm => ({
      values,
      isDefault: to === operand(at, 1),
      body: this.follow({ from, to }, endBefore(0)),
    }));
    const own = fallenInto.length > 0 ? at.position : label;
    let body: Step[] = [{ kind: 'switch', at, label: own, selector: operand(at, 0), arms }];
    fallenInto.forEach(({ result, position }, i) => {
      this.targets.delete(result);
      this.depth--;
      body = this.follow({ from: null, to: result }, endBefore(i + 1), [{ kind: 'block', at, label: position, body }]);
    });
    return body;
  }
}

export function structure(module: Module, { blocks, definition }: SpirvFunction, folding: Folding): Step[] {
  const [start = refuse(`The function %${definition.result}, which has no body,`)] = blocks.keys();
  return new Structurer(module, blocks, folding).follow({ from: null, to: start }, NOWHERE);
}
