/** One workgroup's memory, with the thread that last wrote each cell. */
import type { CellState } from '../../../shared/debugger.ts';
import type { Workgroup } from '../../simulator/workgroup.ts';
import type { Views } from '../../simulator/views.ts';
import type { Program } from '../../ir/lowered/program.ts';
import { cellsOf, formatStored, type Element } from './values.ts';

export class WorkgroupMemory {
  readonly cells: readonly (Element & { readonly memory: number })[];
  /** By memory id and then by offset. */
  private readonly cellAt: number[][] = [];
  /** A line of 0 means that nothing has written the cell. */
  private readonly lines: Int32Array;
  private readonly threads: Int32Array;
  private readonly recent = new Set<number>();

  constructor({ memories }: Program) {
    this.cells = memories
      .filter(({ space }) => space === 'workgroup')
      .flatMap((memory) => cellsOf(memory).map((cell) => ({ ...cell, memory: memory.id })));
    this.cells.forEach(({ memory, offset, type }, cell) => {
      const components = type.kind === 'vector' ? type.count : 1;
      for (let i = 0; i < components; i++) (this.cellAt[memory] ??= [])[offset + (i * type.size) / components] = cell;
    });
    this.lines = new Int32Array(this.cells.length);
    this.threads = new Int32Array(this.cells.length);
  }

  noteWrite(memory: number, offset: number, thread: number, line: number): void {
    const cell = this.cellAt[memory]?.[offset] as number;
    this.threads[cell] = thread;
    this.lines[cell] = line;
    this.recent.add(cell);
  }

  forgetRecent(): void {
    if (this.recent.size > 0) this.recent.clear();
  }

  recentIn(workgroup: Workgroup): CellState[] {
    return [...this.recent].sort((a, b) => a - b).map((cell) => this.stateOf(cell, workgroup));
  }

  allIn(workgroup: Workgroup): CellState[] {
    return this.cells.map((_, cell) => this.stateOf(cell, workgroup));
  }

  private stateOf(cell: number, { views }: Workgroup): CellState {
    const { memory, type, offset } = this.cells[cell] as (typeof this.cells)[number];
    const [thread = 0, line = 0] = [this.threads[cell], this.lines[cell]];
    const value = formatStored(type, views[memory] as Views, offset);
    return { cell, value, writer: line > 0 ? { thread, line } : null };
  }
}
