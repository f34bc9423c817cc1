import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import type { Environment } from '../../../process/environment.js';
import { type ProcessResult, shell } from '../../../process/run.js';
import { outputTail } from '../../launch.js';
import { readable, withDistinctIds } from '../reported.js';
import type { SuiteRequest, SuiteResult, TestCheckout } from '../runner.js';
import { ToolTimer } from '../tool-timer.js';
import { type FileResult, JsRunLog } from './run-log.js';

/** An open handle can keep the tool alive for ever after its last test. */
const LINGER_SECONDS = 5;

export interface JsInvocation {
  env: Environment;
  /** The shell command that runs these files, or with none all of them. */
  command(files: string[], checkout: TestCheckout): Promise<string>;
  /** For a tool whose reporter is not told which files will run. */
  listFiles?(checkout: TestCheckout): Promise<string[]>;
}

/** One start of the tool. It has `stalled` if it was ended because no test finished for too long. */
async function attempt(
  { command, env }: { command: string; env: Environment },
  hangSeconds: number,
  toolTimer: ToolTimer,
  checkout: TestCheckout,
): Promise<{ log: JsRunLog; ran: ProcessResult; stalled: boolean }> {
  const log = new JsRunLog(join(checkout.scratch, `log-${randomUUID()}`), checkout);
  const spec = { argv: shell(command), env: { ...env, CIH_JOURNAL: log.path } };
  const { ran } = await toolTimer.launch(checkout, spec, async () => {
    if (await log.catchUp()) toolTimer.silent = 0;
    if (log.ended) return toolTimer.silent >= LINGER_SECONDS ? 'lingers' : null;
    // A build or global set-up is bounded by the time-out alone.
    return log.running.length > 0 && toolTimer.silent >= hangSeconds ? 'hang' : null;
  });
  await log.catchUp();
  return { log, ran, stalled: ran.ending === 'stopped' && !log.ended };
}

/** The files that a run should have started. A tool that got to its end has left none out. */
async function plannedFiles(
  log: JsRunLog,
  batch: string[],
  invocation: JsInvocation,
  checkout: TestCheckout,
): Promise<string[]> {
  if (log.planned || log.ended) return log.planned ?? [];
  return batch.length > 0 ? batch : ((await invocation.listFiles?.(checkout)) ?? []);
}

/** A file that hangs or crashes fails as a whole, and those that it held up are run again. */
export async function runSuite(
  invocation: JsInvocation,
  { only, timeoutSeconds, hangSeconds }: SuiteRequest,
  checkout: TestCheckout,
): Promise<SuiteResult> {
  const toolTimer = new ToolTimer(timeoutSeconds);
  const results = new Map<string, FileResult>();
  const complaints = new Set<string>();
  const queue = [only?.files ?? []];

  for (const batch of queue) {
    const call = { command: await invocation.command(batch, checkout), env: invocation.env };
    const { log, ran, stalled } = await attempt(call, hangSeconds, toolTimer, checkout);
    const output = readable(outputTail(ran), checkout);
    if (ran.ending === 'timeout') return { kind: 'timeout', cause: `the time ran out\n${output}` };

    const begun = log.running.length + log.finished.length > 0;
    if (!begun && ran.exitCode !== 0 && results.size === 0) {
      return { kind: 'error', cause: `no test was started\n${log.complaint}${output}` };
    }
    if (!begun && !log.ended && !log.planned) {
      return { kind: 'error', cause: `the command ended before it ran any test\n${output}` };
    }

    for (const [file, result] of log.finished) results.set(file, result);
    const planned = await plannedFiles(log, batch, invocation, checkout);
    const unfinished = [...new Set([...log.running, ...planned])].filter(
      (file) => !results.has(file),
    );
    if (unfinished.length === 0 && log.complaint) complaints.add(log.complaint);

    const suspects = unfinished.filter((file) => log.running.includes(file));
    // A crash takes other files down with it, so each suspect gets a run of its own.
    const toIsolate = suspects.length > 0 ? suspects : unfinished.slice(0, 1);
    const certain = batch.length === 1 || stalled || suspects.length === 1;
    const summary = stalled
      ? `hung: no test in the file ended for ${Math.round(hangSeconds)} seconds`
      : 'crashed: the process ended before the tests in the file did';
    const message = readable(`${summary}\n${outputTail(ran, 2000)}`, checkout);
    for (const file of toIsolate) {
      if (certain) results.set(file, { tests: [], loadFailures: [{ path: file, message }] });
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
