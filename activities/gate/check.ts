import { flag, newComplaints } from '../../rules/gate/flags.js';
import { refuse } from '../../rules/gate/refusals.js';
import type { Flag } from '../../schemas/verdict.js';
import { shell } from '../process/run.js';
import { CannotRun } from './cannot-run.js';
import { launch } from './launch.js';
import type { Suite } from './suite.js';

interface CheckResult {
  ending: 'passed' | 'failed' | 'did-not-run';
  output: string;
}

function runCheck(suite: Suite, command: string, commit: string): Promise<CheckResult> {
  const timeoutSeconds = suite.project.settings.test_timeout;
  const run = (): Promise<CheckResult> =>
    suite.at(commit, async (checkout, { env }) => {
      const result = await launch(checkout, { argv: shell(command), env, timeoutSeconds });
      const output = `${result.stdout}\n${result.stderr}`
        .replaceAll(`${checkout.root}/`, '')
        .trim();
      if (result.ending === 'timeout') {
        return { ending: 'did-not-run', output: `It did not end in ${timeoutSeconds} seconds.` };
      }
      if (result.exitCode === 126 || result.exitCode === 127)
        return { ending: 'did-not-run', output };
      return { ending: result.exitCode === 0 ? 'passed' : 'failed', output };
    });
  return suite.cache.once(commit, { command }, run, ({ ending }) => ending !== 'did-not-run');
}

/** Null if there is no `check_command`. */
export async function checkBase(suite: Suite, commit: string): Promise<CheckResult | null> {
  const command = suite.project.settings.check_command;
  if (command === null) return null;
  const checked = await runCheck(suite, command, commit);
  if (checked.ending !== 'did-not-run') return checked;
  throw new CannotRun(
    `check_command "${command}" does not run in a fresh checkout; install it, or correct the command.\n${checked.output.slice(-2000)}`,
  );
}

/** Refuses a change that makes `check_command` fail. */
export async function checkChange(
  suite: Suite,
  { base, head, paths }: { base: string; head: string; paths: string[] },
): Promise<{ summary: string[]; flags: Flag[] }> {
  const command = suite.project.settings.check_command;
  if (command === null) return { summary: [], flags: [] };

  const after = await runCheck(suite, command, head);
  if (after.ending === 'passed') return { summary: ['check_command passes'], flags: [] };

  const before = await checkBase(suite, base);
  if (before?.ending !== 'failed' || after.ending === 'did-not-run') {
    throw refuse.checkFails(command, after.output);
  }
  const flags = flag('check-output', newComplaints(before.output, after.output, paths));
  return { summary: ['check_command fails, as it did before'], flags };
}
