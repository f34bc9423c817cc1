import { join } from 'node:path';
import type { RunEvent } from '../../schemas/events.js';
import { narrate } from '../../state/narrate.js';
import { statePaths } from '../../state/paths.js';
import { childEnvironment } from '../process/environment.js';
import { runProcess, shell } from '../process/run.js';

function isMilestone(event: RunEvent): boolean {
  if (event.type === 'waiting') return event.wait !== null;
  if (event.type === 'candidate_judged') return event.finding.outcome === 'promoted';
  return ['run_started', 'landed', 'run_finished'].includes(event.type);
}

/** Runs CIH_NOTIFY_CMD at a milestone. Whatever it does, the run goes on. */
export async function notify(stateDir: string, runId: string, event: RunEvent): Promise<void> {
  const command = process.env.CIH_NOTIFY_CMD?.trim();
  if (!command || !isMilestone(event)) return;

  // The message is an argument, so the shell never reads it as code.
  const argv = [...shell(`${command} "$@"`), 'cih', `cih ${runId}: ${narrate(event)}`];
  const spec = { argv, cwd: process.cwd(), env: childEnvironment(), timeoutSeconds: 15 };
  const registry = join(statePaths(stateDir).locks, 'notifiers');
  await runProcess(spec, { signal: new AbortController().signal, registry }).catch(() => {});
}
