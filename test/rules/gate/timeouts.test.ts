import { expect, test } from 'vitest';
import { testTimeouts, timeoutAfterHang } from '../../../rules/gate/timeouts.js';

test('a hang in a quick suite costs a small part of test_timeout, and the next one less', () => {
  expect(testTimeouts(1800, 0.2)).toEqual({ long: 300, short: 5 });
  expect(timeoutAfterHang(300, 0.2)).toBe(30);
});

test('a suite with slow tests gets more time, but never more than test_timeout', () => {
  expect(testTimeouts(1800, 100)).toEqual({ long: 1000, short: 500 });
  expect(testTimeouts(8, 100)).toEqual({ long: 8, short: 8 });
});
