import { expect, test } from 'vitest';
import { DiskTimer, type DiskTrouble } from '../../client/disk-timer.js';

/** What the timer does, and at which second, when it looks once a second until it leaves. */
function actions(troubleAt: (second: number) => DiskTrouble | null, seconds = 3600) {
  const timer = new DiskTimer();
  const done = [];
  for (let second = 0; second < seconds; second++) {
    const trouble = troubleAt(second);
    const action = trouble ? timer.next(trouble, second * 1000) : 'wait';
    if (action !== 'wait') done.push(`${action} ${second}`);
    if (action === 'leave') break;
  }
  return done;
}

test('a disk that stays full is told of once, and left after ten minutes', () => {
  expect(actions(() => 'full')).toEqual(['announce 0', 'leave 600']);
});

test('a wait that is recorded only after space has returned is ended at once', () => {
  const troubleAt = (second: number) => (second < 300 ? 'full' : second === 305 ? 'waiting' : null);
  expect(actions(troubleAt)).toEqual(['announce 0', 'resume 305']);
});

test('another disk that is full is tried ever more rarely, for ten minutes', () => {
  const retries = [15, 30, 60, 120, 240, 480].map((second) => `resume ${second}`);
  expect(actions(() => 'waiting')).toEqual(['announce 0', ...retries, 'leave 600']);
});

test('a disk that fills again later gets ten minutes of its own', () => {
  const troubleAt = (second: number) => (second < 100 || second >= 500 ? 'full' : null);
  expect(actions(troubleAt)).toEqual(['announce 0', 'announce 500', 'leave 1100']);
});

test('free space that hovers about the limit is one wait', () => {
  expect(actions((second) => (second % 2 ? null : 'full'))).toEqual(['announce 0', 'leave 600']);
});
