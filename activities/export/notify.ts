import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { JournalEvent } from '../../schemas/events.js';
import { lockHolder } from '../../state/lock.js';
import { statePaths } from '../../state/paths.js';
import { logLine } from '../../views/log-line.js';
import { childEnvironment } from '../process/environment.js';
import { runProcess, shell } from '../process/run.js';

const TIMEOUT_SECONDS = 15;

function isMilestone(event: JournalEvent): boolean {
  if (event.type === 'waiting') return event.wait !== null;
  if (event.type === 'candidate_judged') return event.finding.outcome === 'promoted';
  return ['run_started', 'landed', 'run_finished'].includes(event.type);
}

/** Runs CIH_NOTIFY_CMD with this text. Whatever it does, the run goes on. */
export async function notifyOf(stateDir: string, runId: string, text: string): Promise<void> {
  const command = process.env.CIH_NOTIFY_CMD?.trim();
  if (!command) return;

  // The message is an argument, so the shell never reads it as code.
  const argv = [...shell(`${command} "$@"`), 'cih', `cih ${runId}: ${text}`];
  const env = childEnvironment();
  const spec = { argv, cwd: process.cwd(), env, timeoutSeconds: TIMEOUT_SECONDS };
  const registry = join(statePaths(stateDir).locks, 'notifiers');
  try {
    await runProcess(spec, { signal: new AbortController().signal, registry });
  } catch {
    // `runProcess` starts nothing that it cannot list in the registry, as on a full disk.
    const [program = '', ...args] = argv;
    const options = { env, timeout: TIMEOUT_SECONDS * 1000, killSignal: 'SIGKILL' as const };
    await promisify(execFile)(program, args, options).catch(() => {});
  }
}

/** Notifies of an event, if it is a milestone. */
export async function notify(stateDir: string, runId: string, event: JournalEvent): Promise<void> {
  if (!isMilestone(event)) return;
  // The process that follows the run reports a full disk, long before that can be recorded.
  const ofDisk = event.type === 'waiting' && event.wait?.reason === 'disk';
  if (ofDisk && (await lockHolder(statePaths(stateDir).owner))) return;
  await notifyOf(stateDir, runId, logLine(event) ?? '');
}
