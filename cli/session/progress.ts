import { createLogUpdate } from 'log-update';
import { JournalFollower } from '../../client/follow.js';
import { readActivity } from './activity.js';
import { statusBar, teamLines } from './board.js';
import { capture } from './capture.js';
import { painted, type StyledLine, widthOf } from './line.js';

const DRAW_MS = 250;

export interface Progress {
  log(line: StyledLine): void;
  close(): void;
}

/** Keeps the teams and the status bar below whatever is written to stderr, until it is closed. */
export function showProgress(stateDir: string): Progress {
  const { stderr } = process;
  const follower = new JournalFollower(stateDir);
  let board: StyledLine[] = [];
  let timer: NodeJS.Timeout | undefined;
  let closed = false;

  const output = capture(stderr, (text) => above(text));
  const canvas = Object.create(stderr, { write: { value: output.write } });
  const live = createLogUpdate(canvas, { showCursor: true });

  const draw = (): void => {
    if (board.length > 0) live(board.map((line) => painted(line)).join('\n'));
  };

  function above(text: string): void {
    live.clear();
    output.write(`${text}\n`);
    draw();
  }

  async function refresh(): Promise<void> {
    // The run reports a journal that cannot be read; the board only stands still.
    const view = await follower.current().catch(() => null);
    const activity = await readActivity(stateDir, view);
    if (closed) return;
    if (view) {
      const scene = { view, activity, runner: 'this process' as const, now: Date.now() };
      const width = (stderr.columns || 80) - 1;
      const height = Math.floor((stderr.rows || 24) / 2);
      board = [[], ...teamLines(scene, width, height), statusBar(scene, width)];
      draw();
    }
    timer = setTimeout(refresh, DRAW_MS);
  }

  /** A window that narrows breaks the board's lines, which then take more rows than were drawn. */
  function resized(): void {
    const broken = (line: StyledLine): number =>
      Math.max(0, Math.ceil(widthOf(line) / stderr.columns) - 1);
    live.clear();
    output.write('\u001b[1A\u001b[2K'.repeat(board.reduce((sum, line) => sum + broken(line), 0)));
    board = [];
  }

  stderr.on('resize', resized);
  void refresh();

  return {
    log: (line) => above(painted(line)),
    close() {
      closed = true;
      clearTimeout(timer);
      stderr.off('resize', resized);
      live.clear();
      output.release();
    },
  };
}
