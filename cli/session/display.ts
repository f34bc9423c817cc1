import * as terminal from '../../system/terminal.js';
import type { Frame } from './frame.js';
import { painted } from './span.js';

const control = (...codes: string[]): string => codes.map((code) => `\u001b[${code}`).join('');
const moveTo = (x: number, y: number): string => control(`${y + 1};${x + 1}H`);

// The alternate screen, marks around pasted text, and no wrapping: where a terminal takes a
// character for wider than we do, one row is cut rather than all of them shifted.
const ENTER = control('?1049h', '?2004h', '?7l');
const LEAVE = control('?7h', '?2004l', '?1049l', '?25h');
// A terminal that can shows a frame only when it is whole.
const BEGIN_FRAME = control('?2026h', '?25l');
const END_FRAME = control('?25h', '?2026l');

interface Display {
  draw(): void;
  redraw(): void;
  close(): void;
}

/** Takes over the terminal. It is given back at `close`, or however else the process exits. */
export function openDisplay(
  frameOf: (width: number, height: number) => Frame,
  onOutput: (text: string) => void,
): Display {
  const { stdin, stdout } = process;
  // A terminal that has gone away makes reading fail; the hang-up signal ends the session.
  stdin.on('error', () => {}).setRawMode(true);
  const restores = [terminal.stdout.redirect(onOutput), terminal.stderr.redirect(onOutput)];
  let shown = { rows: [] as string[], cursor: '' };
  let closed = false;

  /** Writes only the rows that changed, so nothing flickers. */
  function draw(): void {
    if (closed) return;
    const frame = frameOf(Math.max(8, stdout.columns || 80), stdout.rows || 24);
    const rows = frame.rows.map((row) => painted(row));
    const cursor = moveTo(frame.cursor.x, frame.cursor.y);
    const changes = rows
      .map((row, y) => (row === shown.rows[y] ? '' : moveTo(0, y) + control('2K') + row))
      .join('');

    if (changes || cursor !== shown.cursor)
      stdout.write(BEGIN_FRAME + changes + cursor + END_FRAME);
    shown = { rows, cursor };
  }

  function redraw(): void {
    shown.rows = [];
    draw();
  }

  function close(): void {
    if (closed) return;
    closed = true;
    stdout.off('resize', redraw);
    stdout.write(LEAVE);
    for (const restore of restores) restore();
    stdin.setRawMode(false).pause();
  }

  stdout.write(ENTER);
  stdout.on('resize', redraw);
  process.on('exit', close).on('uncaughtExceptionMonitor', close);
  return { draw, redraw, close };
}
