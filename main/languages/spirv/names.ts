/** What users know each id as: its own name where the module has one, and otherwise one made of its slot or its number. */
import { DECORATION, STORAGE } from './binary/enumerants.ts';
import { invalid, operand, type Instruction } from './binary/instruction.ts';
import type { Module } from './binary/module.ts';

const LONGEST_NAME = 80;
/** What compilers call the values that they make up, which says no more than a number does. */
const MADE_UP = /^(param|indexable|ResType|te?mp\d\w*|_+\d*|__member\d+)$/;

/** What a variable holds. */
export interface Contents {
  /** The type of one block, image or other value. */
  readonly type: Instruction;
  /** The type around that, for an array of descriptors. */
  readonly array: Instruction | null;
  /** It is a block that only wraps one member, and stands for that member. */
  readonly isUnwrapped: boolean;
}

export function isResource({ operands: [storage] }: Instruction): boolean {
  return storage === STORAGE.uniformConstant || storage === STORAGE.uniform || storage === STORAGE.storageBuffer;
}

/** Without a mangled signature, or anything else that could pass for syntax. */
function cleaned(name = ''): string | undefined {
  const [start = ''] = name.slice(0, LONGEST_NAME).split('(');
  return start.replace(/[^\p{L}\p{N}_.$]+/gu, '_') || undefined;
}

export class Names {
  private readonly entryNames: ReadonlyMap<number, string>;
  private readonly chosen = new Map<number, string>();

  /** In a listing, which has no other way to tell them apart, no two values of a function have one name. */
  constructor(
    private readonly module: Module,
    isForListing: boolean,
  ) {
    this.entryNames = new Map(module.entryPoints.map((entry) => [entry.function, entry.name]));
    const choose = (instruction: Instruction, taken: Map<string, number>, outer = taken): void => {
      const name = this.natural(instruction);
      const count = (taken.get(name) ?? outer.get(name) ?? 0) + 1;
      taken.set(name, count);
      this.chosen.set(instruction.result, count > 1 ? `${name}_${count}` : name);
    };
    const [globals, types] = [new Map<string, number>(), new Map<string, number>()];
    for (const global of module.globals) {
      if (global.op === 'Variable' || global.op.startsWith('Spec')) choose(global, globals);
      else if (global.op === 'TypeStruct' && isForListing) choose(global, types);
    }
    for (const { definition } of isForListing ? module.functions.values() : []) choose(definition, globals);
    for (const { parameters, variables, blocks } of isForListing ? module.functions.values() : []) {
      const taken = new Map<string, number>();
      const inBlocks = [...blocks.values()].flatMap(({ phis, body }) => [...phis, ...body]);
      for (const local of [...parameters, ...variables, ...inBlocks])
        if (this.given(local.result)) choose(local, taken, globals);
    }
  }

  of(id: number): string {
    return this.chosen.get(id) ?? this.inSource(id);
  }

  /** As the source has it, where two may have the same. */
  inSource(id: number): string {
    const definition = this.module.definitions.get(id);
    return definition ? this.natural(definition) : `v${id}`;
  }

  isEntryPoint(id: number): boolean {
    return this.entryNames.has(id);
  }

  /** The name that its author gave it. */
  given(id: number): string | undefined {
    const name = cleaned(this.module.debug.names.get(id));
    return name && !MADE_UP.test(name) ? name : undefined;
  }

  givenToMember(struct: number, index: number): string | undefined {
    const name = cleaned(this.module.debug.memberNames.get(`${struct} ${index}`));
    return name && !MADE_UP.test(name) ? name : undefined;
  }

  ofMember(struct: number, index: number): string {
    return this.givenToMember(struct, index) ?? `m${index}`;
  }

  contentsOf(variable: Instruction): Contents {
    const { module } = this;
    const pointer = module.definition(variable.type);
    if (pointer.op !== 'TypePointer') invalid(`the variable %${variable.result} is not a pointer`);
    const held = module.definition(operand(pointer, 1));
    const array = isResource(variable) && (held.op === 'TypeArray' || held.op === 'TypeRuntimeArray') ? held : null;
    const type = array ? module.definition(operand(array, 0)) : held;
    const isUnwrapped =
      type.op === 'TypeStruct' &&
      type.operands.length === 1 &&
      (module.has(type.result, DECORATION.block) || module.has(type.result, DECORATION.bufferBlock)) &&
      !module.decoration(type.result, DECORATION.offset, 0) &&
      !(this.given(variable.result) && this.givenToMember(type.result, 0));
    return { type, array, isUnwrapped };
  }

  private natural(instruction: Instruction): string {
    const { module } = this;
    const { op, result } = instruction;
    const name = this.given(result) ?? module.builtIn(result) ?? cleaned(this.entryNames.get(result));
    if (name) return name;
    if (op === 'Variable') return this.ofVariable(instruction);
    const specId = module.decoration(result, DECORATION.specId);
    if (specId !== undefined) return `spec${specId}`;
    return `${op === 'Function' ? 'f' : op === 'TypeStruct' ? 'S' : op.includes('Constant') ? 'c' : 'v'}${result}`;
  }

  private ofVariable(variable: Instruction): string {
    const { module } = this;
    const { result, operands } = variable;
    const { type, isUnwrapped } = this.contentsOf(variable);
    // GLSL's blocks need no instance name.
    const isBlock = module.has(type.result, DECORATION.block) || module.has(type.result, DECORATION.bufferBlock);
    const name = (isUnwrapped && this.givenToMember(type.result, 0)) || (isBlock && this.given(type.result));
    if (name) return name;
    if (!isResource(variable))
      return operands[0] === STORAGE.pushConstant
        ? 'push'
        : `${operands[0] === STORAGE.workgroup ? 'shared' : 'v'}${result}`;
    const set = module.decoration(result, DECORATION.descriptorSet);
    return `${set ? `set${set}_` : ''}binding${module.decoration(result, DECORATION.binding) ?? 0}`;
  }
}
