import { driveRun } from '../../client/drive-run.js';
import type { Intent } from '../../client/plan.js';
import type { JournalEvent, Wait } from '../../schemas/events.js';
import type { JobConfig } from '../../schemas/job.js';
import type { Decision } from '../../schemas/orders.js';
import type { TicketView } from '../../schemas/ticket/view.js';
import type { RunView } from '../../schemas/view.js';
import { readView } from '../../state/journal.js';
import { statusOf } from '../../views/status.js';
import type { ClusterFlags } from '../../workers/cluster.js';
import { Left } from '../interview/person.js';
import { nextStep, printRun, resumeHint } from '../output/result.js';
import { eventLine } from '../session/event-line.js';
import { isInteractive } from '../session/interactive.js';
import type { Progress } from '../session/progress.js';
import { printJson, say } from '../terminal.js';
import { INTERRUPTED, interruption } from './interrupt.js';

const WAITING_FOR_A_PERSON = 3;

export interface ForegroundFlags extends ClusterFlags {
  json?: boolean;
  worker?: boolean;
  yes?: boolean;
  nonInteractive?: boolean;
}

export function sayEvent(event: JournalEvent, progress?: Progress | null): void {
  // The result, which follows, says this in full.
  const line = event.type === 'run_finished' ? null : eventLine(event);
  if (line && progress) progress.log(line);
  else if (line) say(line.map(({ text }) => text).join(''));
}

async function progressIfOnTerminal(stateDir: string): Promise<Progress | null> {
  if (!isInteractive(process.stderr)) return null;
  return (await import('../session/progress.js')).showProgress(stateDir);
}

function leaveWaiting(stateDir: string, view: RunView): void {
  if (view.run_id) say(`The run is saved, and waits for you:${nextStep(stateDir, view)}`);
  else say('Nothing was started. Make room, and repeat the command.');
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

async function follow(
  config: JobConfig,
  flags: ForegroundFlags,
  intent: Intent,
  signal: AbortSignal,
): Promise<RunView> {
  const { address, namespace, taskQueue, worker } = flags;

  // A new process picks up a mended login or key, so an obstacle is never sat through.
  const leaveOn = ({ reason }: Wait): boolean =>
    reason === 'paused'
      ? Boolean(intent.leftPaused) && !process.stderr.isTTY
      : reason !== 'usage_limit';

  const progress = await progressIfOnTerminal(config.state_dir);
  return driveRun(config, {
    ...{ address, namespace, taskQueue, worker, signal, say, leaveOn },
    ...intent,
    source: 'cli',
    onEvent: (event) => sayEvent(event, progress),
  }).finally(() => progress?.close());
}

function canAsk({ json, yes, nonInteractive }: ForegroundFlags): boolean {
  return !(json || yes || nonInteractive) && Boolean(process.stdin.isTTY && process.stderr.isTTY);
}

/** Shows a checkpoint and asks. No server runs while the person thinks. */
async function decisionAt(
  stateDir: string,
  view: TicketView,
  wait: Wait,
): Promise<Decision | null> {
  await (await import('../ticket/show.js')).showTicket(stateDir, view, !process.stdout.isTTY);
  if (view.apply_refusal) say(view.apply_refusal);
  return (await import('../ticket/prompt.js')).askDecision(wait);
}

/** Runs a job in the foreground: progress on stderr, then the result and the exit status. */
export async function runInForeground(
  config: JobConfig,
  flags: ForegroundFlags,
  intent: Intent = {},
): Promise<void> {
  const stateDir = config.state_dir;
  const signal = interruption();

  try {
    let view = await follow(config, flags, intent, signal);
    while (view.job === 'ticket' && view.wait?.hash && canAsk(flags)) {
      const decision = await decisionAt(stateDir, view, view.wait);
      if (!decision) return leaveWaiting(stateDir, view);
      view = await follow(config, flags, { orders: [decision] }, signal);
    }

    await printResultAndExitStatus(stateDir, view, flags.json);
    const approved = intent.orders?.some(({ type }) => type === 'approve');
    if (approved && view.job === 'ticket' && view.apply_refusal) {
      say(`cih: ${view.apply_refusal}`);
      process.exitCode = 1;
    }
  } catch (error) {
    if (!signal.aborted && !(error instanceof Left)) throw error;
    const view = flags.json ? await readView(stateDir) : null;
    if (view) printJson(statusOf(stateDir, view));
    say(`The run is saved. Go on with: ${resumeHint(stateDir)}`);
    process.exitCode = INTERRUPTED;
  }
}
