import { clamp } from './clamp.ts';

export const ROW_HEIGHT = 22;

/** Pages begin at multiples of this, so that most scrolling asks the engine for nothing. */
const BLOCK = 64;

/** Which rows of a long table are in view, and which page of them to ask for. */
export class RowWindow {
  readonly #total: () => number;
  #wantedTop = $state(0);
  /** Pixels available to rows. */
  height = $state(0);

  constructor(total: () => number) {
    this.#total = total;
  }

  get total(): number {
    return this.#total();
  }

  get maxTop(): number {
    return Math.max(0, this.total * ROW_HEIGHT - this.height);
  }

  /** Pixels of rows above the view, which can be far more than a browser scrolls. */
  get top(): number {
    return clamp(this.#wantedTop, 0, this.maxTop);
  }

  set top(pixels: number) {
    this.#wantedTop = pixels;
  }

  get first(): number {
    return Math.floor(this.top / ROW_HEIGHT);
  }

  get rowsThatFit(): number {
    return Math.floor(this.height / ROW_HEIGHT);
  }

  get visible(): number[] {
    const { first } = this;
    return Array.from({ length: Math.min(this.rowsThatFit + 2, this.total - first) }, (_, index) => first + index);
  }

  /** The visible rows, with at least a block to spare on each side. */
  get page(): { start: number; count: number } {
    return {
      start: Math.max(0, Math.floor(this.first / BLOCK) - 1) * BLOCK,
      count: (Math.ceil(this.rowsThatFit / BLOCK) + 3) * BLOCK,
    };
  }

  /** Scrolls just enough for a row next to the view, and centres one that is far off. */
  reveal(row: number): void {
    const rowTop = row * ROW_HEIGHT;
    const nearest = clamp(this.top, Math.min(rowTop, rowTop + ROW_HEIGHT - this.height), rowTop);
    const far = Math.abs(nearest - this.top) > 2 * ROW_HEIGHT;
    this.top = far ? (row - Math.floor(this.rowsThatFit / 2)) * ROW_HEIGHT : nearest;
  }
}
