import { wrapped } from './layout.js';
import type { StyledLine } from './span.js';

const MAX_LINES = 5000;

/** The latest lines of the session, and the place that the reader has scrolled to. */
export class Transcript {
  private lines: StyledLine[] = [];
  private wraps = new WeakMap<StyledLine, StyledLine[]>();
  private width = 80;
  private height = 20;
  /** How many rows lie below the window. */
  below = 0;

  add(lines: StyledLine[]): void {
    // A reader who has scrolled up keeps their place.
    if (this.below > 0) this.below += this.rowsIn(lines);
    for (const line of lines) this.lines.push(line);
    // In batches, since attaching to a long run adds all its lines one by one.
    if (this.lines.length > 1.2 * MAX_LINES) this.lines = this.lines.slice(-MAX_LINES);
  }

  /** Adds lines, and puts the first at the top of the window if they do not all fit. */
  show(lines: StyledLine[]): void {
    this.below = 0;
    this.add(lines);
    this.below = Math.max(0, this.rowsIn(lines) - this.height);
  }

  /** Upwards, by so many rows or windows. */
  scroll(by: number, unit: 'row' | 'page'): void {
    const rows = unit === 'row' ? by : by * Math.max(1, this.height - 1);
    this.below = Math.max(0, this.below + rows);
  }

  /** The rows that a window of this size shows. Only those up to there are wrapped. */
  window(width: number, height: number): StyledLine[] {
    if (width !== this.width) this.wraps = new WeakMap();
    this.width = width;
    this.height = height;

    const upwards: StyledLine[] = [];
    for (const line of this.lines.toReversed()) {
      if (upwards.length >= this.below + height) break;
      upwards.push(...this.rowsOf(line).toReversed());
    }
    this.below = Math.max(0, Math.min(this.below, upwards.length - height));
    return upwards.slice(this.below, this.below + height).reverse();
  }

  private rowsIn(lines: StyledLine[]): number {
    return lines.reduce((sum, line) => sum + this.rowsOf(line).length, 0);
  }

  private rowsOf(line: StyledLine): StyledLine[] {
    const rows = this.wraps.get(line) ?? wrapped(line, this.width);
    this.wraps.set(line, rows);
    return rows;
  }
}
