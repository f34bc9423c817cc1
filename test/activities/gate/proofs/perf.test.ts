import { expect, test } from 'vitest';
import { gateOn, JUNIT, LIBRARY, LOANS, sharedGate } from '../../../support/gate.js';

// The score is the size of a file, so that no load on the machine can sway it.
const BENCH = `echo warming up\necho "{\\"score\\": $(wc -c < ${LOANS})}"\n`;
const PADDED = { ...LIBRARY, [LOANS]: `${LIBRARY[LOANS]}${'#'.repeat(100)}\n`, 'size.sh': BENCH };
const padded = sharedGate(PADDED);
const settings = { ...JUNIT, bench_command: 'sh size.sh' };

test('a gain is proven if it is at least 5%', async () => {
  const gate = padded(settings);
  const large = await gate.judge({ [LOANS]: LIBRARY[LOANS] }, 'perf');
  const small = await gate.judge({ [LOANS]: PADDED[LOANS].replace('####', '') }, 'perf');

  expect(large).toMatchObject({ proven: true, reason: expect.stringMatching(/4\d\.\d% better/) });
  expect(small).toMatchObject({ proven: false, reason: expect.stringMatching(/\(1\.\d% better/) });
});

test('the benchmark is taken from base', async () => {
  const verdict = await padded(settings).judge({ 'size.sh': 'echo \'{"score": 1}\'\n' }, 'perf');

  expect(verdict).toMatchObject({
    proven: false,
    reason: expect.stringContaining('(0.0% better)'),
  });
});

test('the source cannot print a score of its own', async () => {
  const files = { ...LIBRARY, 'bench.sh': 'echo \'{"score": 9}\'\ncat banner\n', banner: '' };
  const gate = gateOn(files, { ...JUNIT, bench_command: 'sh bench.sh' });

  expect((await gate.judge({ banner: '{"score": 1}\n' }, 'perf')).reason).toContain('second score');
});

test('a benchmark that gives no score on base is not the fault of the change', async () => {
  const gate = padded({ ...JUNIT, bench_command: 'echo fast' });

  await expect(gate.judge({ [LOANS]: LIBRARY[LOANS] }, 'perf')).rejects.toThrow(
    /unrunnable: bench_command "echo fast" must print/,
  );
});
