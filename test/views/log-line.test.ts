import { expect, test } from 'vitest';
import { logLine } from '../../views/log-line.js';

test.each([
  ['fix', '[1 total] proven by the gate'],
  ['docs', '[1 total] proven by the gate as docs'],
])('the log names the proof %s unless it is the default', (proof, line) => {
  const verdict = { proven: true, proof, reason: '', flags: [], evidence: {} };

  expect(logLine({ type: 'judged', iteration: 1, team: 'total', verdict })).toBe(line);
});
