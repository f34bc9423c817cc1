import { join } from 'node:path';
import { timeoutAfterHang } from '../../../../rules/gate/timeouts.js';
import type { Environment } from '../../../process/environment.js';
import { type ProcessResult, shell } from '../../../process/run.js';
import { outputTail } from '../../launch.js';
import type { SuiteRequest, SuiteResult, TestCheckout } from '../runner.js';
import { ToolTimer } from '../tool-timer.js';
import { removeBytecode } from './environment.js';
import { limitCheck, type StopReason } from './limits.js';
import { writePlans } from './plans.js';
import { RunLog } from './run-log.js';

const MOST_RESTARTS = 30;
const MOST_WARNINGS = 100;

export interface Invocation {
  tool: 'pytest' | 'unittest';
  command: string;
  env: Environment;
  /** The command starts the tool once, and does nothing after it. */
  isPlain: boolean;
}

async function attempt(
  invocation: Invocation,
  log: RunLog,
  request: SuiteRequest,
  checkout: TestCheckout,
): Promise<{ ran: ProcessResult; stopReason: StopReason | null }> {
  await removeBytecode(checkout.root);
  const env = { ...invocation.env, ...(await writePlans(log, request, checkout)) };
  log.stage = 'starting';
  log.finished = false;

  const toolTimer = new ToolTimer(Infinity);
  const check = limitCheck(log, request, toolTimer, invocation.isPlain);
  const ended = await toolTimer.launch(checkout, { argv: shell(invocation.command), env }, check);
  await log.catchUp();
  return ended;
}

/** Marks whatever was running when Python stopped. */
function blame(log: RunLog, stopReason: StopReason | null, ran: ProcessResult): void {
  const ending = ran.signal ?? `status ${ran.exitCode}`;
  const message =
    stopReason?.kind === 'hang'
      ? `hung: it did not end in ${Math.round(stopReason.seconds)} seconds`
      : stopReason?.kind === 'memory'
        ? "crashed: it took over half of the machine's memory"
        : `crashed: Python stopped in the middle of it, with ${ending}\n${outputTail(ran, 1500)}`;

  for (const { id, file } of log.running.values()) {
    const status = stopReason?.kind === 'hang' ? 'hung' : 'crashed';
    if (id === null) log.loadFailures.set(file, { path: file, message });
    else log.record({ id, file, status, message });
  }
  log.running.clear();
}

function outcomesIn(log: RunLog, request: SuiteRequest, last: ProcessResult): SuiteResult {
  const [outside] = log.outsideImports;
  if (outside) {
    const cause = `the tests imported ${outside}, which is outside the tree under test. Look for an absolute path in the test settings, or install the package in each checkout with setup_command.`;
    return { kind: 'error', cause };
  }
  const output = last.stdout.split('\n').findLast((line) => /\b(FAIL|ERROR)/.test(line));
  const warnings = [...log.warnings.values()].sort((a, b) => b.count - a.count);
  return {
    kind: 'complete',
    tests: [...log.tests.values()],
    loadFailures: [...log.loadFailures.values()],
    skippedFiles: log.skippedFiles,
    testFiles: [...log.testFiles],
    ...(request.watch && log.probed && log.probes.results()),
    repeated: log.repeated(),
    screened:
      log.probed && log.screened.length === request.screen?.length ? log.screened : undefined,
    statements: request.survey ? log.probes.statements : undefined,
    warnings: request.only ? undefined : warnings.slice(0, MOST_WARNINGS),
    complaint: log.complains ? (output ?? 'pytest exits with status 1').trim() : undefined,
  };
}

function didNotRun({ tool, command }: Invocation, log: RunLog, ran: ProcessResult): SuiteResult {
  const how =
    log.stage === 'starting' && ran.exitCode === 0
      ? `ran no ${tool} that reported to cih; it must pass on PYTHONPATH, PYTEST_PLUGINS and CIH_*. For another tool, have it write JUnit XML and set tdd_adapter to junit`
      : `ended with ${ran.signal ?? `status ${ran.exitCode}`} before any test ran`;
  return { kind: 'error', cause: `"${command}" ${how}.\n${outputTail(ran)}`.trim() };
}

/** Starts the command again after each hang or crash, on the tests that are left. */
export async function runPython(
  invocation: Invocation,
  original: SuiteRequest,
  checkout: TestCheckout,
): Promise<SuiteResult> {
  const log = new RunLog(join(checkout.scratch, 'log'), original.repeat);
  const reported = (): number => log.tests.size + log.loadFailures.size;
  let request = original;

  for (let restarts = 0; ; restarts++) {
    const before = reported();
    const { stopReason, ran } = await attempt(invocation, log, request, checkout);
    const blameless = stopReason?.kind === 'hang' && log.running.size === 0;
    if (stopReason?.kind === 'timeout' || (blameless && log.stage !== 'planned')) {
      const cause = `"${invocation.command}" took more than ${original.timeoutSeconds} seconds (test_timeout).`;
      return { kind: 'timeout', cause };
    }

    blame(log, stopReason, ran);
    const reachedTheEnd = log.stage === 'planned' && log.remaining().length === 0;
    if (reachedTheEnd) return outcomesIn(log, original, ran);
    if (reported() === 0) return didNotRun(invocation, log, ran);
    if (reported() === before || restarts === MOST_RESTARTS) return outcomesIn(log, original, ran);

    if (stopReason?.kind === 'hang') {
      const slowest = [...log.tests.values()].reduce(
        (most, { seconds = 0 }) => Math.max(most, seconds),
        0,
      );
      request = { ...original, hangSeconds: timeoutAfterHang(original.hangSeconds, slowest) };
    }
  }
}
