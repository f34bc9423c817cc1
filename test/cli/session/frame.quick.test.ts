import fc from 'fast-check';
import { expect, test } from 'vitest';
import { duration, statusBar, teamLines } from '../../../cli/session/dashboard.js';
import { eventLine } from '../../../cli/session/event-line.js';
import { frameOf } from '../../../cli/session/frame.js';
import { widthOf } from '../../../cli/session/layout.js';
import { linesOf, painted, span } from '../../../cli/session/span.js';
import { Transcript } from '../../../cli/session/transcript.js';
import { fold } from '../../../state/fold/index.js';
import { sampleEvents } from '../../views/report/sample-run.js';

const textOf = (line) => painted(line, { NO_COLOR: '1' });

/** The sample run at the moment when its last team enters the gate. */
function midRun(say = (text) => text) {
  const all = sampleEvents({ finished: false, say });
  const events = all.slice(0, all.findLastIndex(({ stage }) => stage === 'gate') + 1);
  const now = Date.parse(events.at(-1).at) + 75_000;
  return {
    events,
    dashboard: { view: fold(events), owner: 'this process', activity: new Map(), now },
  };
}

function content(overrides = {}) {
  const input = { text: '', cursor: 0, placeholder: 'Type' };
  const empty = { dashboard: null, choices: [], chosen: 0, notice: null };
  return { transcript: new Transcript(), input, ...empty, ...overrides };
}

test('a frame fills any window exactly, and no text brings a control code into it', () => {
  const piece = fc.constantFrom(
    ...'a 語🎉\t\n\r\u0007\u009b\u202e',
    '\u001b[2J',
    '\u001b]0;x',
    'e\u0301',
  );
  const text = fc.string({ unit: piece, maxLength: 60, size: 'max' });
  const size = { width: fc.integer({ min: 8, max: 140 }), height: fc.integer({ min: 1, max: 40 }) };

  const fits = fc.property(text, fc.record(size), (said, { width, height }) => {
    const { events, dashboard } = midRun((own) => said + own);
    const transcript = new Transcript();
    transcript.add([...events.map(eventLine).filter(Boolean), ...linesOf(said)]);
    dashboard.activity.set(events.at(-1).team, said);
    const input = { text: said, cursor: said.length, placeholder: '' };

    const { rows, cursor } = frameOf(content({ transcript, dashboard, input }), width, height);
    expect(rows).toHaveLength(height);
    expect(Math.max(...rows.map(widthOf))).toBeLessThanOrEqual(width);
    expect(rows.map(textOf).join('')).not.toMatch(/[\p{Cc}\u202e]/u);
    expect(cursor.y).toBeLessThan(height);
  });
  fc.assert(fits, { seed: 6, numRuns: 60 });
});

test('the cursor stays in sight on a long line of wide characters', () => {
  const text = `${'語'.repeat(50)}end`;
  const input = { text, cursor: text.length, placeholder: '' };
  const { rows, cursor } = frameOf(content({ input }), 20, 10);
  expect(textOf(rows[cursor.y])).toBe('› …語語語語語語end');
  expect(cursor.x).toBe(18);
});

test('a long text takes a third of the window, around the cursor', () => {
  const input = { text: 'a\nb\ncd\ne\nf', cursor: 5, placeholder: '' };
  const { rows, cursor } = frameOf(content({ input }), 20, 9);
  expect(rows.slice(4, 7).map(textOf)).toEqual(['⋮ b', '  cd', '⋮ e']);
  expect(cursor).toEqual({ x: 3, y: 5 });
});

test('a running team shows its stage and the time in it, and is the last to lose its line', () => {
  const { dashboard } = midRun();
  const lines = (height) => teamLines(dashboard, 100, height).map(textOf);
  const working = expect.stringMatching(/^● \S+ +gate +1m15s/);

  expect(lines(5)).toEqual([expect.stringMatching(/^✓ \S+ +merged/), expect.any(String), working]);
  expect(lines(2)).toEqual([working, '  and 2 more teams']);
});

test('no clock runs for a run that no process is running', () => {
  const dashboard = { ...midRun().dashboard, owner: 'nobody' };
  const shown = (now) => [
    ...teamLines({ ...dashboard, now }, 100, 5),
    statusBar({ ...dashboard, now }, 100),
  ];
  expect(shown(dashboard.now + 60_000)).toEqual(shown(dashboard.now));
  expect(textOf(statusBar(dashboard, 100))).toMatch(/^not running · iteration 1 · 2 merged · .*\$/);
});

test('durations stay short', () => {
  expect([-5, 59_999, 61_000, 30_300_000].map(duration)).toEqual(['0s', '59s', '1m01s', '8h25m']);
});

test('colour is left out only when NO_COLOR has a value', () => {
  const line = [span('ok', 'good')];
  expect(painted(line, { NO_COLOR: '1' })).toBe('ok');
  expect(painted(line, { NO_COLOR: '' })).toBe('\u001b[32mok\u001b[0m');
});

const numbered = (from, to) => Array.from({ length: to - from }, (_, n) => [span(`${from + n}`)]);

test('a reader who scrolled up keeps their place as lines arrive', () => {
  const transcript = new Transcript();
  transcript.add(numbered(0, 10));
  transcript.window(20, 3);
  transcript.scroll(1, 'page');
  transcript.add(numbered(10, 15));
  expect(transcript.window(20, 3).map(textOf)).toEqual(['5', '6', '7']);
});

test('an answer that is taller than the window is shown from its top', () => {
  const transcript = new Transcript();
  transcript.add(numbered(0, 10));
  transcript.window(20, 3);
  transcript.show(numbered(10, 20));
  expect(transcript.window(20, 3).map(textOf)).toEqual(['10', '11', '12']);
});

test('the transcript forgets its oldest lines', () => {
  const transcript = new Transcript();
  for (const line of numbered(0, 20_000)) transcript.add([line]);
  transcript.scroll(20_000, 'row');
  expect(Number(textOf(transcript.window(20, 3)[0]))).toBeGreaterThanOrEqual(14_000);
});
