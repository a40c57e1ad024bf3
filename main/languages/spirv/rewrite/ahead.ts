import { STORAGE } from '../binary/enumerants.ts';
import { idOperands, operand, type Instruction } from '../binary/instruction.ts';
import type { Module } from '../binary/module.ts';
import { isRepeatable, mayOverlap, throughCalls, touchesIn, type Touch } from './code.ts';
import type { Cursor } from './patcher.ts';

const SHARED: readonly (number | undefined)[] = [STORAGE.workgroup, STORAGE.storageBuffer, STORAGE.physical];

/** Works values of some instructions out ahead of them all. */
export class Ahead {
  private readonly region: ReadonlySet<Instruction>;
  private readonly writes: readonly Touch[];
  private readonly hasBarrier: boolean;
  private readonly possible = new Map<number, boolean>();
  private readonly copies = new Map<number, number>();

  /** @param certain The stores among them that are sure to have run when a later load of their variable does. */
  constructor(
    private readonly module: Module,
    region: readonly Instruction[],
    private readonly certain: readonly Instruction[] = [],
  ) {
    this.region = new Set(region);
    this.writes = touchesIn(module, region).filter(({ writes }) => writes);
    this.hasBarrier = throughCalls(module, region).some(({ op }) => op.endsWith('Barrier'));
  }

  /** Whether it would be the same there. */
  canGive(id: number): boolean {
    const known = this.possible.get(id) ?? this.judge(this.module.definition(id));
    this.possible.set(id, known);
    return known;
  }

  /** Gives the id that has its value at the cursor. */
  give(id: number, cursor: Cursor): number {
    const definition = this.module.definition(id);
    if (!this.region.has(definition)) return id;
    const stored = this.storedValue(definition);
    if (stored !== undefined) return this.give(stored, cursor);
    const copy = this.copies.get(id) ?? cursor.copy(definition, (each) => this.give(each, cursor));
    this.copies.set(id, copy);
    return copy;
  }

  private writesTo(load: Instruction): Instruction[] {
    return this.writes.flatMap((write) =>
      mayOverlap(this.module, write.pointer, operand(load, 0)) ? write.instruction : [],
    );
  }

  private storedValue(load: Instruction): number | undefined {
    const isOwn = load.op === 'Load' && this.module.storageOf(operand(load, 0)) === STORAGE.function;
    const [store, other] = isOwn ? this.writesTo(load) : [];
    const isSole = store?.op === 'Store' && !other && store.operands[0] === load.operands[0];
    return isSole && store.position < load.position && this.certain.includes(store) ? store.operands[1] : undefined;
  }

  private judge(definition: Instruction): boolean {
    const { module } = this;
    if (!this.region.has(definition)) return true;
    const stored = this.storedValue(definition);
    if (stored !== undefined) return this.canGive(stored);
    if (definition.op === 'Load') {
      const mayBeHandedOver = this.hasBarrier && SHARED.includes(module.storageOf(operand(definition, 0)));
      if (mayBeHandedOver || this.writesTo(definition).length > 0) return false;
    }
    return isRepeatable(module, definition) && idOperands(definition).every((id) => this.canGive(id));
  }
}
