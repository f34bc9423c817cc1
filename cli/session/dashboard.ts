import { count } from '../../rules/text.js';
import type { TeamEnd } from '../../schemas/improve/events.js';
import type { RunView } from '../../schemas/view.js';
import { dollars, oneLine } from '../../system/text.js';
import { isCostUnknown } from '../../views/usage.js';
import { cliJob } from '../jobs.js';
import { clipped, padded, widthOf } from './layout.js';
import { type Span, type StyledLine, span, type Tone } from './span.js';
import type { StatusLines } from './status-lines.js';

/** Who runs a run. A cluster's workers hold no lock here, so they cannot be seen. */
export type RunOwner = 'this process' | 'another process' | 'cluster' | 'nobody';

export interface Dashboard {
  view: RunView;
  owner: RunOwner;
  activity: StatusLines;
  now: number;
}

const MARKS: Record<TeamEnd, [string, Tone]> = {
  merged: ['✓', 'good'],
  failed: ['✗', 'bad'],
  rejected: ['✗', 'bad'],
  cancelled: ['-', 'faint'],
  unfinished: ['-', 'warning'],
};

export function duration(ms: number): string {
  const seconds = Math.max(0, Math.floor(ms / 1000));
  const minutes = Math.floor(seconds / 60);
  const rest = (number: number): string => String(number % 60).padStart(2, '0');
  if (minutes === 0) return `${seconds}s`;
  if (minutes < 60) return `${minutes}m${rest(seconds)}s`;
  return `${Math.floor(minutes / 60)}h${rest(minutes)}m`;
}

/** A line for each team, in at most `height` lines. If some must go, the running ones stay. */
export function teamLines(dashboard: Dashboard, width: number, height: number): StyledLine[] {
  const { view, activity } = dashboard;
  const all = view.finished_at === null ? cliJob(view).rows(view, activity) : [];
  const runningFirst = all.toSorted((a, b) => Number(Boolean(a.end)) - Number(Boolean(b.end)));
  const rows = all.length <= height ? all : runningFirst.slice(0, Math.max(0, height - 1));
  const idle = dashboard.owner === 'nobody';
  const nameWidth = Math.min(
    Math.max(4, Math.min(24, Math.floor(width / 4))),
    Math.max(...rows.map(({ name }) => widthOf([span(name)]))),
  );

  const lines = rows.map(({ name, stage, end, since, until, title, doing }): StyledLine => {
    const [mark, tone]: [string, Tone] = end ? MARKS[end] : idle ? ['○', 'faint'] : ['●', 'accent'];
    const last = until ? Date.parse(until) : dashboard.now;
    const time = idle && !until ? '' : duration(last - Date.parse(since));
    const live = doing && !idle;
    const titleWidth = live ? Math.max(16, (width - nameWidth - 24) / 2) : width;
    return [
      span(`${mark} `, tone),
      span(padded(clipped([span(name)], nameWidth)[0]?.text ?? '', nameWidth + 1), 'strong'),
      span(stage.padEnd(11), tone),
      span(`${time.padStart(7)}  `, 'faint'),
      ...clipped([span(oneLine(title), end ? 'faint' : 'plain')], titleWidth),
      ...(live ? [span(title ? ` · ${doing}` : doing, 'faint')] : []),
    ];
  });

  const hidden = all.length - rows.length;
  if (hidden > 0 && height > 0) lines.push([span(`  and ${count(hidden, 'more team')}`, 'faint')]);
  return lines.map((line) => clipped(line, width));
}

function stateOf({ view, owner }: Dashboard): Span {
  const { stopped_reason: end, wait } = view;
  if (end) return span(`ended: ${end.replace('_', ' ')}`, end === 'failed' ? 'bad' : 'strong');
  if (wait?.hash) return span('waits for /approve or /reject', 'warning');
  if (owner === 'nobody') return span('not running', 'warning');
  if (wait?.reason === 'paused') return span('paused', 'warning');
  if (wait?.until) {
    return span(`usage limit until ${new Date(wait.until).toTimeString().slice(0, 5)}`, 'warning');
  }
  if (wait) return span(`paused: ${wait.reason}`, 'bad');
  return owner === 'cluster' ? span('on a cluster', 'accent') : span('running', 'good');
}

/** The run in one line. A narrow window gets shorter words, and loses parts from the right. */
export function statusBar(dashboard: Dashboard, width: number): StyledLine {
  const { view, owner, now } = dashboard;
  const { config, spend, directives, finished_at } = view;
  const narrow = width < 64;

  const job = cliJob(view);
  const planned = job.plannedIterations?.(view) ?? null;
  const iteration = [view.iterations_run, planned].filter((n) => n !== null).join('/');
  const spent = isCostUnknown(spend) ? '$?' : `${spend.estimated ? '~' : ''}${dollars(spend.usd)}`;
  const until = finished_at ?? (owner === 'nobody' ? view.updated_at : now);
  const parts = [
    stateOf(dashboard),
    span(narrow ? `#${iteration}` : `iteration ${iteration}`),
    job.headline?.(view),
    span(
      narrow ? `${spent}/$${config.budget_usd}` : `${spent} of ${dollars(config.budget_usd)}`,
      spend.usd > 0.8 * config.budget_usd ? 'warning' : 'plain',
    ),
    spend.unpriced_calls > 0 && span(count(spend.unpriced_calls, 'unpriced call'), 'warning'),
    directives.length > 0 && span(count(directives.length, 'directive'), 'accent'),
    span(duration(new Date(until).getTime() - Date.parse(view.started_at)), 'faint'),
    owner === 'another process' && !finished_at && span('in another process', 'faint'),
  ].filter((part): part is Span => Boolean(part));

  const line = parts.flatMap((part) => [span(narrow ? '  ' : ' · ', 'faint'), part]).slice(1);
  while (line.length > 1 && widthOf(line) > width) line.splice(-2);
  return clipped(line, width);
}
