import { setTimeout as sleep } from 'node:timers/promises';
import type { Command } from 'commander';
import { JournalFollower } from '../client/follow.js';
import { LivenessProbe } from '../client/liveness.js';
import { isExported, requireIdentity } from '../client/runs.js';
import { readStall } from '../state/stall.js';
import { isInteractive } from '../system/terminal.js';
import {
  type ClusterRunFlags,
  clusterRunCommand,
  requireView,
  stateDirOf,
} from './input/state-dir.js';
import { printResultAndExitStatus, sayEvent } from './running/foreground.js';

export function register(command: Command): void {
  const description =
    'Watch and steer a run in the terminal; in a pipe, follow it line by line. It starts no work.';
  const example = 'cih attach --state-dir ~/runs/friday';
  clusterRunCommand(command, description, example).action(attach);
}

async function attach(flags: ClusterRunFlags): Promise<void> {
  if (!isInteractive(process.stdin, process.stdout)) return follow(await stateDirOf(flags), flags);
  const { openSession } = await import('./session/open.js');
  await openSession(flags);
}

/** Until the run ends, or no process is running it. */
async function follow(stateDir: string, flags: ClusterRunFlags): Promise<void> {
  let view = await requireView(stateDir);
  const follower = new JournalFollower(stateDir, sayEvent);
  const probe = new LivenessProbe(stateDir, await requireIdentity(stateDir), flags);

  for (let alive = true; ; alive = await sleep(100).then(() => probe.isAlive())) {
    view = (await follower.current()) ?? view;
    const stalled = view.wait?.reason === 'fault' && (await readStall(stateDir));
    if (!alive || stalled || (await isExported(stateDir, view)))
      return printResultAndExitStatus(stateDir, view, false);
  }
}
