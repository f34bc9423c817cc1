import type { RunPlan } from '../../client/plan.js';
import type { RunController } from '../../client/run-controller.js';
import type { JournalEvent, Wait } from '../../schemas/events.js';
import type { RunView } from '../../schemas/view.js';
import { readView } from '../../state/journal.js';
import { isInteractive, printJson, say, stderr } from '../../system/terminal.js';
import { logDetails } from '../../views/jobs.js';
import { statusOf } from '../../views/status.js';
import type { ClusterFlags } from '../../workers/cluster.js';
import { PromptAborted } from '../interview/terminal-prompt.js';
import { cliJob } from '../jobs.js';
import { nextStep, printRun, resumeHint } from '../output/result.js';
import { eventLine } from '../session/event-line.js';
import { painted } from '../session/span.js';
import { INTERRUPTED, interruption } from './interrupt.js';

const WAITING_FOR_A_PERSON = 3;

export interface ForegroundFlags extends ClusterFlags {
  json?: boolean;
  worker?: boolean;
  yes?: boolean;
  nonInteractive?: boolean;
}

export function sayEvent(event: JournalEvent, inColour = false): void {
  // The result, which follows, says this in full.
  const line = event.type === 'run_finished' ? null : eventLine(event);
  if (line && inColour) stderr.write(`${painted(line)}\n`);
  else if (line) say(line.map(({ text }) => text).join(''));
  for (const detail of logDetails(event)) say(detail);
}

function leaveWaiting(stateDir: string, view: RunView): void {
  if (view.run_id) say(`The run is saved, and waits for you:${nextStep(stateDir, view)}`);
  else say('Nothing was started. Free some space, and repeat the command.');
  process.exitCode = WAITING_FOR_A_PERSON;
}

/** Prints the result, and sets the exit status. */
export async function printResultAndExitStatus(
  stateDir: string,
  view: RunView,
  json: boolean | undefined,
): Promise<void> {
  await printRun(stateDir, view, json);
  if (view.wait || view.status === 'in_progress') {
    leaveWaiting(stateDir, view);
  } else if (view.status === 'failed') {
    if (json || !process.stdout.isTTY) say(`cih: ${view.stopped_detail}`);
    process.exitCode = 1;
  }
}

async function driveWithProgress(
  controller: RunController,
  plan: RunPlan,
  signal: AbortSignal,
): Promise<RunView> {
  // A fixed login or key reaches only a new process, so this one exits rather than waits.
  const leaveOn = ({ reason }: Wait): boolean =>
    reason === 'paused'
      ? Boolean(plan.intent.leftPaused) && !process.stderr.isTTY
      : reason !== 'usage_limit';

  const progress = isInteractive(process.stderr) ? await import('../session/progress.js') : null;
  const hideProgress = progress?.showProgress(controller.stateDir);
  const onEvent = (event: JournalEvent): void => sayEvent(event, progress !== null);
  return controller.drive(plan, { signal, leaveOn, onEvent }).finally(hideProgress);
}

function canAsk({ json, yes, nonInteractive }: ForegroundFlags): boolean {
  return !(json || yes || nonInteractive) && Boolean(process.stdin.isTTY && process.stderr.isTTY);
}

/** Runs a job in the foreground: progress on stderr, then the result and the exit status. */
export async function runInForeground(
  controller: RunController,
  plan: RunPlan,
  flags: ForegroundFlags,
): Promise<void> {
  const { stateDir } = controller;
  const signal = interruption();

  try {
    let view = await driveWithProgress(controller, plan, signal);
    const { checkpoints } = cliJob(view);
    // No server runs while the person thinks.
    while (checkpoints && view.wait?.hash && canAsk(flags)) {
      await checkpoints.print(stateDir, view, !process.stdout.isTTY);
      const refusal = checkpoints.refusal(view);
      if (refusal) say(refusal);
      const decision = await checkpoints.ask(view.wait);
      if (!decision) return leaveWaiting(stateDir, view);
      const intent = { orders: [decision] };
      view = await driveWithProgress(controller, { ...plan, intent }, signal);
    }

    await printResultAndExitStatus(stateDir, view, flags.json);
    const approved = plan.intent.orders?.some(({ type }) => type === 'approve');
    const refusal = approved && checkpoints?.refusal(view);
    if (refusal) {
      say(`cih: ${refusal}`);
      process.exitCode = 1;
    }
  } catch (error) {
    if (!signal.aborted && !(error instanceof PromptAborted)) throw error;
    const view = flags.json ? await readView(stateDir) : null;
    if (view) printJson(statusOf(stateDir, view));
    say(`The run is saved. Go on with: ${resumeHint(stateDir)}`);
    process.exitCode = INTERRUPTED;
  }
}
