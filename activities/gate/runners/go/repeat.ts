// Runs a package's test binary twice in one start of go: in two processes, and with one build.
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { quote } from 'shell-quote';
import type { Outcomes } from '../../../../rules/gate/outcomes.js';
import type { SuiteRequest, TestCheckout } from '../runner.js';
import { type GoTest, SECOND_SESSION } from './events.js';

type Repeat = NonNullable<SuiteRequest['repeat']>;

const SCRIPTS: Record<Repeat, string> = {
  all: `"$@" || exit
echo '${SECOND_SESSION}'
exec "$@"
`,
  failed: String.raw`log=$(mktemp)
{ "$@" 2>&1; echo $? > "$log.status"; } | tee "$log"
failed=$(LC_ALL=C tr '\026' '\n' < "$log" | LC_ALL=C sed -n 's/^--- FAIL: \([^ /]*\) .*/\1/p' | paste -s -d '|' -)
status=$(cat "$log.status")
if [ "$status" != 0 ] && [ -n "$failed" ]; then
  echo '${SECOND_SESSION}'
  "$@" "-test.run=^($failed)$"
fi
exit "$status"
`,
};

export async function repeatFlag(repeat: Repeat, { scratch }: TestCheckout): Promise<string> {
  const script = join(scratch, 'repeat.sh');
  await writeFile(script, SCRIPTS[repeat]);
  return quote([`-exec=sh '${script}'`]);
}

/** A test that passed counts by its second run, if it had one. */
export function worstOf(test: GoTest): GoTest {
  const { state, again } = test;
  if (state !== 'passed' || !again) return test;
  return again.state === 'running' || again.state === 'paused'
    ? { ...again, state: 'crashed' }
    : again;
}

/** Undefined unless every test that failed has run again. What does not compile never will. */
export function compareSessions(tests: GoTest[]): Outcomes['repeated'] {
  const failed = tests.filter(({ state }) => state !== 'passed' && state !== 'skipped');
  if (failed.some(({ again }) => !again)) return undefined;
  return failed.every(({ again }) => again?.state === 'failed') ? 'same' : 'different';
}
