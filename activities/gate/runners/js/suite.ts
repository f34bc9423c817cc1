import type { Environment } from '../../../process/environment.js';
import { outputTail } from '../../launch.js';
import { withDeadline } from '../deadline.js';
import { readable, withDistinctIds } from '../reported.js';
import type { SuiteRequest, SuiteResult, TestCheckout } from '../runner.js';
import { type Attempt, attempt } from './attempt.js';
import type { FileResult } from './run-log.js';

export interface JsInvocation {
  env: Environment;
  /** The shell command that runs these files, or all of them. */
  command(files: string[] | null, checkout: TestCheckout): Promise<string>;
  /** For a tool whose reporter is not told which files will run. */
  listFiles?(checkout: TestCheckout): Promise<string[]>;
}

function blame(
  file: string,
  { stalled, ran }: Attempt,
  request: SuiteRequest,
  checkout: TestCheckout,
): FileResult {
  const summary = stalled
    ? `hung: no test in the file ended for ${Math.round(request.hangSeconds)} seconds`
    : 'crashed: the process ended before the tests in the file did';
  const message = readable(`${summary}\n${outputTail(ran, 2000)}`, checkout);
  return { tests: [], loadFailures: [{ path: file, message }] };
}

/** The files that a run should have started. A tool that got to its end has left none out. */
async function plannedFiles(
  { log }: Attempt,
  batch: string[] | null,
  invocation: JsInvocation,
  checkout: TestCheckout,
): Promise<string[]> {
  if (log.planned || log.ended) return log.planned ?? [];
  return batch ?? (await invocation.listFiles?.(checkout)) ?? [];
}

async function runToTheEnd(
  invocation: JsInvocation,
  request: SuiteRequest,
  deadline: AbortSignal,
  checkout: TestCheckout,
): Promise<SuiteResult> {
  const results = new Map<string, FileResult>();
  const complaints = new Set<string>();
  const queue = [request.only?.files.length ? request.only.files : null];

  for (let batch = queue.shift(); batch !== undefined; batch = queue.shift()) {
    const command = await invocation.command(batch, checkout);
    const tried = await attempt({ command, env: invocation.env }, request, deadline, checkout);
    const { log, ran, stalled } = tried;
    const output = readable(outputTail(ran), checkout);
    if (deadline.aborted || ran.ending === 'timeout') {
      return { kind: 'timeout', cause: `the time ran out\n${output}` };
    }

    const begun = log.running.length + log.finished.length > 0;
    if (!begun && ran.exitCode !== 0 && results.size === 0) {
      return { kind: 'error', cause: `no test was started\n${log.complaint}${output}` };
    }
    if (!begun && !log.ended && !log.planned) {
      return { kind: 'error', cause: `the command ended before it ran any test\n${output}` };
    }

    for (const [file, result] of log.finished) results.set(file, result);
    const planned = await plannedFiles(tried, batch, invocation, checkout);
    const unfinished = [...new Set([...log.running, ...planned])].filter(
      (file) => !results.has(file),
    );
    if (unfinished.length === 0 && log.complaint) complaints.add(log.complaint);

    const suspects = unfinished.filter((file) => log.running.includes(file));
    // A crash takes other files down with it, so each suspect gets a run of its own.
    const toIsolate = suspects.length > 0 ? suspects : unfinished.slice(0, 1);
    for (const file of toIsolate) {
      const certain = batch?.length === 1 || stalled || suspects.length === 1;
      if (certain) results.set(file, blame(file, tried, request, checkout));
      else queue.push([file]);
    }
    const rest = unfinished.filter((file) => !toIsolate.includes(file));
    if (rest.length > 0) queue.push(rest);
  }

  const files = [...results].sort(([a], [b]) => (a < b ? -1 : 1));
  return {
    kind: 'complete',
    tests: withDistinctIds(files.flatMap(([, result]) => result.tests)),
    loadFailures: files.flatMap(([, result]) => result.loadFailures),
    testFiles: files.map(([file]) => file),
    ...(complaints.size > 0 ? { complaint: [...complaints].join('\n') } : {}),
  };
}

/** A file that hangs or crashes fails as a whole, and those that it held up are run again. */
export function runSuite(
  invocation: JsInvocation,
  request: SuiteRequest,
  checkout: TestCheckout,
): Promise<SuiteResult> {
  return withDeadline(request.timeoutSeconds, (deadline) =>
    runToTheEnd(invocation, request, deadline, checkout),
  );
}
