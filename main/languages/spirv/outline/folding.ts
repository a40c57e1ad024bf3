/** Which values are written out where they are used, and which get a statement and a name of their own. */
import { STORAGE } from '../binary/enumerants.ts';
import { idOperands, invalid, refuse, type Instruction } from '../binary/instruction.ts';
import type { Block, Module, SpirvFunction } from '../binary/module.ts';
import type { Names } from '../names.ts';

/** In instructions. It keeps a line readable. */
const LARGEST_EXPRESSION = 10;
/** The operands of a pointer and of those that it is made from, all of which are spelled out at each use. */
const LONGEST_PATH = 256;
const UNCHANGING: readonly (number | undefined)[] = [STORAGE.input, STORAGE.pushConstant, STORAGE.uniformConstant];

/** A part of a variable, or an image. It is no value, so each use spells it out. */
export function isPath(module: Module, { op, result }: Instruction): boolean {
  if (op.endsWith('AccessChain') || op === 'ImageTexelPointer') return true;
  if (op === 'Load') return module.isReference(result) && module.storageOf(result) === undefined;
  return (op === 'CopyObject' || op === 'Image' || op === 'SampledImage') && module.isReference(result);
}

function isOnOneLine({ from: a }: Instruction, { from: b }: Instruction): boolean {
  return a?.file === b?.file && a?.line === b?.line;
}

export class Folding {
  /** A phi's operand is used by the branch that leads to it. Null for a value with several uses. */
  private readonly users = new Map<number, Instruction | null>();
  private readonly folded = new Set<number>();
  private readonly pathLengths = new Map<number, number>();

  /** With `keepsLines`, each value is computed on its own line of the source. */
  constructor(
    private readonly module: Module,
    private readonly names: Names,
    { blocks }: SpirvFunction,
    private readonly keepsLines: boolean,
  ) {
    const use = (id: number, user: Instruction | null): void =>
      void this.users.set(id, this.users.has(id) ? null : user);
    for (const { phis, body, exit } of blocks.values()) {
      for (const { operands } of phis) {
        for (let i = 0; i < operands.length; i += 2) {
          const branch = blocks.get(operands[i + 1] ?? 0)?.exit;
          use(operands[i] as number, branch?.op === 'Branch' ? branch : null);
        }
      }
      for (const instruction of [...body, exit]) {
        for (const id of idOperands(instruction)) use(id, instruction);
        if (isPath(module, instruction)) this.measurePath(instruction);
      }
    }
    for (const block of blocks.values()) this.fold(block);
  }

  isUsed(id: number): boolean {
    return this.users.has(id);
  }

  /** The instruction behind a value that has no statement of its own. */
  inline(id: number): Instruction | undefined {
    return this.folded.has(id) || this.pathLengths.has(id) ? this.module.definitions.get(id) : undefined;
  }

  /** Visits the ids that these stand on once all that is inline is spelled out, each with the instruction that uses it. */
  eachLeaf(ids: readonly number[], user: Instruction, visit: (id: number, user: Instruction) => void): void {
    for (const id of ids) {
      const inner = this.inline(id);
      if (inner) this.eachLeaf(idOperands(inner), this.pathLengths.has(id) ? user : inner, visit);
      else visit(id, user);
    }
  }

  private measurePath(path: Instruction): void {
    let length = 0;
    for (const id of idOperands(path)) {
      const source = this.module.definition(id);
      if (source.position >= path.position) invalid(`%${id} is used before it is defined`);
      length += 1 + (this.pathLengths.get(id) ?? 0);
    }
    if (length > LONGEST_PATH) refuse(`A pointer of over ${LONGEST_PATH} steps`);
    this.pathLengths.set(path.result, length);
  }

  private behaviourOf(instruction: Instruction): Instruction['form'] {
    const { op, form, operands } = instruction;
    if (op === 'Load' && UNCHANGING.includes(this.module.storageOf(operands[0] ?? 0))) return 'pure';
    if (op !== 'ExtInst') return form === 'bare' ? 'acting' : form;
    const extended = this.module.glslOp(instruction);
    return !extended || extended === 'Modf' || extended === 'Frexp' ? 'acting' : 'pure';
  }

  private fold({ body, exit }: Block): void {
    const items = [...body, exit];
    const behaviours = items.map((item) => this.behaviourOf(item));
    const sizes = new Map<number, number>();
    for (const item of body) {
      const size = idOperands(item).reduce((sum, id) => sum + (sizes.get(id) ?? 0), 1);
      const isNamed = this.names.given(item.result) && !this.pathLengths.has(item.result);
      if (this.users.get(item.result) && size <= LARGEST_EXPRESSION && !isNamed) sizes.set(item.result, size);
    }

    /** For each instruction, the statement that computes it. */
    const statements = new Map<Instruction | null | undefined, number>();
    let nextEffect = items.length;
    for (let i = items.length - 1; i >= 0; i--) {
      const item = items[i] as Instruction;
      const user = this.users.get(item.result);
      const at = sizes.has(item.result) ? statements.get(user) : undefined;
      const canMove =
        at !== undefined &&
        (!this.keepsLines || isOnOneLine(item, items[at] as Instruction)) &&
        (behaviours[i] === 'acting'
          ? at === i + 1 && user?.op === 'Store'
          : behaviours[i] === 'pure' || at <= nextEffect);
      if (canMove) this.folded.add(item.result);
      if (canMove || !this.pathLengths.has(item.result)) statements.set(item, canMove ? at : i);
      if (behaviours[i] === 'acting') nextEffect = i;
    }
  }
}
