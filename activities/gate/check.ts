import { newOutput, toTheEnd } from '../../rules/gate/findings.js';
import { flag } from '../../rules/gate/flags.js';
import { indented } from '../../rules/gate/format.js';
import { refuse } from '../../rules/gate/refusals.js';
import { tailOf } from '../../rules/text.js';
import type { Flag } from '../../schemas/verdict.js';
import { oneLine, plain } from '../../system/text.js';
import { addBaseBranches } from '../git/base-branches.js';
import { emptyChange } from '../git/commits.js';
import { changedFiles, treeOf } from '../git/index.js';
import type { Environment } from '../process/environment.js';
import { type ProcessResult, shell } from '../process/run.js';
import { CannotRun } from './cannot-run.js';
import { IN_USE } from './collisions.js';
import { launch } from './launch.js';
import type { TestCheckout } from './runners/runner.js';
import { Slots, type SlotUse } from './slots.js';
import type { CombinedSuite } from './suites/combined.js';

interface CheckResult {
  ending: 'passed' | 'failed' | 'did-not-run';
  output: string;
}

export interface Check {
  command: string;
  /** The commit that the repo's main branch is to name. */
  base: string;
}

/** Two outputs can only be compared whole. */
const MOST_OUTPUT_BYTES = 8 * 2 ** 20;

export async function launchCheck(
  checkout: TestCheckout,
  { command, base }: Check,
  env?: Environment,
): Promise<ProcessResult> {
  const { project, root } = checkout;
  await addBaseBranches(project, { root, base, command });
  const limits = { timeoutSeconds: project.settings.test_timeout, tailBytes: MOST_OUTPUT_BYTES };
  return launch(checkout, { argv: shell(toTheEnd(command)), env, ...limits });
}

function runOnce(
  suite: CombinedSuite,
  check: Check,
  commit: string,
  use: SlotUse,
): Promise<CheckResult> {
  const work = async (checkout: TestCheckout, env?: Environment): Promise<CheckResult> => {
    const { ending, exitCode, stdout, stderr } = await launchCheck(checkout, check, env);
    const output = plain(`${stdout}\n${stderr}`).replaceAll(`${checkout.root}/`, '').trim();
    if (ending === 'timeout') {
      const seconds = suite.project.settings.test_timeout;
      return { ending: 'did-not-run', output: `It did not end in ${seconds} seconds.` };
    }
    if (exitCode === 126 || exitCode === 127) return { ending: 'did-not-run', output };
    if (exitCode !== 0) return { ending: 'failed', output };
    // Its warnings are signals for the audit.
    return { ending: 'passed', output: tailOf(output, 100_000) };
  };
  return suite.at(commit, work, use);
}

async function cacheKey({ project }: CombinedSuite, { command, base }: Check): Promise<unknown> {
  return { command, against: await treeOf(project, base) };
}

async function runCheck(suite: CombinedSuite, check: Check, commit: string): Promise<CheckResult> {
  const run = async (): Promise<CheckResult> => {
    const use: SlotUse = {};
    const result = await runOnce(suite, check, commit, use);
    if (!use.overlapped || !IN_USE.test(result.output)) return result;
    const slots = new Slots(suite.project, suite.scope);
    return slots.withAll(() => runOnce(suite, check, commit, { held: 0 }));
  };
  const key = await cacheKey(suite, check);
  return suite.cache.once(commit, key, run, ({ ending }) => ending !== 'did-not-run');
}

/** Null if there is no `check_command`. */
export async function checkBase(suite: CombinedSuite, base: string): Promise<CheckResult | null> {
  const command = suite.project.settings.check_command;
  if (command === null) return null;
  // So that a check of commit messages fails on this side too, and is not held against a change.
  const commit = await emptyChange(suite.project, base);
  const checked = await runCheck(suite, { command, base }, commit);
  if (checked.ending !== 'did-not-run') return checked;
  throw new CannotRun(
    `check_command "${command}" does not run in a fresh checkout; install it, or correct the command.\n${checked.output.slice(-2000)}`,
  );
}

export async function failingCheckWarnings(suite: CombinedSuite, base: string): Promise<string[]> {
  const checked = await checkBase(suite, base);
  if (checked?.ending !== 'failed') return [];
  return [
    `check_command fails already in a fresh checkout, so it can refuse a change only for new findings. If it passes in yours, see setup_command and copy_files. It prints:\n${indented(tailOf(checked.output, 1200) || 'nothing')}`,
  ];
}

/** Refuses a change that makes `check_command` fail, or find more than it did. */
export async function checkChange(
  suite: CombinedSuite,
  { base, head }: { base: string; head: string },
): Promise<{ summary: string[]; flags: Flag[] }> {
  const command = suite.project.settings.check_command;
  if (command === null) return { summary: [], flags: [] };

  const after = await runCheck(suite, { command, base }, head);
  if (after.ending === 'passed') {
    // This commit may be the next base, and has no more findings against itself.
    await suite.cache.put(head, await cacheKey(suite, { command, base: head }), after);
    return { summary: ['check_command passes'], flags: [] };
  }

  const before = await checkBase(suite, base);
  if (before?.ending !== 'failed' || after.ending === 'did-not-run') {
    throw refuse.checkFails(command, after.output);
  }
  const changed = await changedFiles(suite.project, base, head);
  const { findings, mentions } = newOutput(before.output, after.output, changed);
  if (findings.length > 0) throw refuse.newFindings(command, findings);

  const end = oneLine(tailOf(after.output, 300), 400) || 'no output';
  return {
    summary: [`check_command fails, as it did before, with no new findings: ${end}`],
    flags: flag('check-output', mentions),
  };
}
