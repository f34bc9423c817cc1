import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { currentView } from '../../client/current-view.js';
import { spawnDetached } from '../../client/detach.js';
import { isExported, isOwned } from '../../client/runs.js';
import { BadInput, Refusal } from '../../schemas/errors.js';
import { jobOf } from '../../schemas/project.js';
import type { RunView } from '../../schemas/view.js';
import { readIdentity } from '../../state/identity.js';
import { withLock } from '../../state/lock.js';
import { statePaths } from '../../state/paths.js';

type Spawned = ReturnType<typeof spawnDetached>;

const MOST_STARTS = 3;

/** A new owner would take such a wait as mended, which only a person may say. */
export function waitsForPerson(view: RunView | null): boolean {
  return view?.status === 'in_progress' && view.wait !== null && view.wait.reason !== 'usage_limit';
}

/** Starts a detached owner whenever a run that could go on has none. */
export class OwnerKeeper {
  private readonly started: Spawned[] = [];

  constructor(private readonly stateDir: string) {}

  async ensure(): Promise<void> {
    const { stateDir } = this;
    if (await isOwned(stateDir)) return;

    // Without the lock, commands that come together would each leave a process behind.
    await withLock(join(statePaths(stateDir).locks, 'starting'), async () => {
      if (await isOwned(stateDir)) return;
      const view = await currentView(stateDir);
      if (waitsForPerson(view) || (await isExported(stateDir, view))) return;

      this.assertWorthStarting();
      const owner = await this.start();
      this.started.push(owner);
      while (owner.runs() && !(await isOwned(stateDir))) await sleep(50);
    });
  }

  private assertWorthStarting(): void {
    const last = this.started.at(-1);
    const said = last?.said().replace(/^cih: /, '');
    if (last?.child.exitCode === 2) throw new BadInput(`the run cannot start: ${said}`);
    if (this.started.length >= MOST_STARTS) {
      throw new Refusal(`the run's process keeps ending: ${said || 'it said nothing'}`);
    }
  }

  private async start(): Promise<Spawned> {
    const { stateDir } = this;
    const args = ['run', '--yes'];
    const identity = await readIdentity(stateDir);
    if (!identity) return spawnDetached(stateDir, args);

    // The run has its settings, and this command may stand in a workspace that will be removed.
    const { CIH_SANDBOX: _, ...env } = process.env;
    return spawnDetached(stateDir, jobOf(identity.config) === 'improve' ? args : ['resume'], {
      cwd: stateDir,
      env,
    });
  }
}
