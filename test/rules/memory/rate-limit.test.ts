import { expect, test } from 'vitest';
import { rateLimitWait } from '../../../rules/memory/rate-limit.js';

test("the wait is retry-after, else the reset by GitHub's clock, else a minute that doubles", () => {
  const wait = (status: number, headers: Record<string, string>, body = '', retries = 0) =>
    rateLimitWait({ status, headers, body }, retries, 900_000);
  const spent = { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': '1000' };
  const some = { ...spent, 'x-ratelimit-remaining': '7' };

  expect(wait(403, { ...spent, 'retry-after': '5' })).toBe(5);
  expect(wait(429, spent)).toBe(100);
  expect(wait(403, { ...spent, date: new Date(970_000).toUTCString() })).toBe(30);
  expect(wait(403, some, 'You have exceeded a secondary rate limit')).toBe(60);
  expect(wait(429, {}, '', 2)).toBe(240);
  expect(wait(403, some, 'Resource not accessible')).toBeNull();
  expect(wait(404, spent)).toBeNull();
});
