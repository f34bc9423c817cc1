import { createLogUpdate } from 'log-update';
import { JournalFollower } from '../../client/follow.js';
import * as terminal from '../../system/terminal.js';
import { statusBar, teamLines } from './dashboard.js';
import { widthOf } from './layout.js';
import { painted, type StyledLine } from './span.js';
import { readStatusLines } from './status-lines.js';

const DRAW_MS = 250;

/** Keeps the teams and the status bar below whatever is written to stderr, until the result is called. */
export function showProgress(stateDir: string): () => void {
  const { stderr } = process;
  const follower = new JournalFollower(stateDir);
  let lines: StyledLine[] = [];
  let timer: NodeJS.Timeout | undefined;
  let closed = false;

  const restore = terminal.stderr.redirect(printAbove);
  const live = createLogUpdate(stderr, { showCursor: true });

  const draw = (): void => {
    if (lines.length > 0) live(lines.map((line) => painted(line)).join('\n'));
  };

  function printAbove(text: string): void {
    live.clear();
    stderr.write(`${text}\n`);
    draw();
  }

  async function refresh(): Promise<void> {
    // The run reports a journal that cannot be read; the dashboard just stops updating.
    const view = await follower.current().catch(() => null);
    const activity = await readStatusLines(stateDir, view);
    if (closed) return;
    if (view) {
      const dashboard = { view, activity, owner: 'this process' as const, now: Date.now() };
      const width = (stderr.columns || 80) - 1;
      const height = Math.floor((stderr.rows || 24) / 2);
      lines = [[], ...teamLines(dashboard, width, height), statusBar(dashboard, width)];
      draw();
    }
    timer = setTimeout(refresh, DRAW_MS);
  }

  /** A window that narrows breaks the dashboard's lines, which then take more rows than were drawn. */
  function resized(): void {
    const broken = (line: StyledLine): number =>
      Math.max(0, Math.ceil(widthOf(line) / stderr.columns) - 1);
    live.clear();
    stderr.write('\u001b[1A\u001b[2K'.repeat(lines.reduce((sum, line) => sum + broken(line), 0)));
    lines = [];
  }

  stderr.on('resize', resized);
  void refresh();

  return () => {
    closed = true;
    clearTimeout(timer);
    stderr.off('resize', resized);
    live.clear();
    restore();
  };
}
