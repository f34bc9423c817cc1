import { setTimeout as sleep } from 'node:timers/promises';
import { currentView } from '../../client/current-view.js';
import { spawnDetached } from '../../client/detach.js';
import { clientJob } from '../../client/jobs.js';
import { isExported, isOwned } from '../../client/runs.js';
import { BadInput, Refusal } from '../../schemas/errors.js';
import { jobOf } from '../../schemas/job-of.js';
import type { RunView } from '../../schemas/view.js';
import { readIdentity } from '../../state/identity.js';
import { withStateLock } from '../../state/lock.js';

type Spawned = ReturnType<typeof spawnDetached>;

const MAX_STARTS = 3;

/** A new owner would treat such a wait as fixed, which only a person may decide. */
export function waitsForPerson(view: RunView | null): boolean {
  return view?.status === 'in_progress' && view.wait !== null && view.wait.reason !== 'usage_limit';
}

/** Starts a detached owner whenever a run that could go on has none. */
export class OwnerSupervisor {
  private readonly started: Spawned[] = [];

  constructor(private readonly stateDir: string) {}

  async ensure(): Promise<void> {
    const { stateDir } = this;
    if (await isOwned(stateDir)) return;

    // Without the lock, commands that come together would each leave a process behind.
    await withStateLock(stateDir, 'starting', async () => {
      if (await isOwned(stateDir)) return;
      const view = await currentView(stateDir);
      if (waitsForPerson(view) || (await isExported(stateDir, view))) return;

      this.assertWorthStarting();
      const owner = await this.start();
      this.started.push(owner);
      while (owner.isRunning() && !(await isOwned(stateDir))) await sleep(50);
    });
  }

  private assertWorthStarting(): void {
    const last = this.started.at(-1);
    const error = last?.error();
    if (last?.child.exitCode === 2) throw new BadInput(`the run cannot start: ${error}`);
    if (this.started.length >= MAX_STARTS) {
      throw new Refusal(`the run's process keeps ending: ${error || 'it said nothing'}`);
    }
  }

  private async start(): Promise<Spawned> {
    const { stateDir } = this;
    const identity = await readIdentity(stateDir);
    if (!identity) return spawnDetached(stateDir, ['run', '--yes']);

    // The run has its settings, and this command may run in a workspace that will be removed.
    const { CIH_SANDBOX: _, ...env } = process.env;
    const { restartArgs } = clientJob(jobOf(identity.config));
    return spawnDetached(stateDir, restartArgs, { cwd: stateDir, env });
  }
}
