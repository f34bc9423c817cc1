import { existsSync } from 'node:fs';
import { checkPlaces } from '../activities/run/open.js';
import { resolveConfig } from '../config/settings.js';
import { Refusal } from '../schemas/errors.js';
import { runIdFor } from '../state/identity.js';
import { withStateLock } from '../state/lock.js';
import { statePaths } from '../state/paths.js';
import { readScoped, scopedStatus, writeScoped } from '../state/scoped.js';
import { assertStateDirWritable } from '../system/writable.js';
import type { Status } from '../views/status.js';
import type { GivenSettings } from './options.js';
import { currentRepo, latestRunOn, newStateDir } from './runs.js';

async function hasStarted(stateDir: string): Promise<boolean> {
  const { run, events, identity } = statePaths(stateDir);
  if (existsSync(events) || existsSync(identity)) return true;
  return existsSync(run) && !(await readScoped(stateDir));
}

async function unstartedStateDir(repo: string): Promise<string> {
  const latest = await latestRunOn([repo]);
  return latest && !(await hasStarted(latest)) ? latest : newStateDir(repo);
}

/** Writes the run.json of a run that is to begin later. It starts no agent, not even to check it. */
export async function scopeRun(given: GivenSettings): Promise<Status> {
  const { target_repo = currentRepo() } = given;
  const { state_dir = await unstartedStateDir(String(target_repo)) } = given;
  assertStateDirWritable(String(state_dir));
  const config = resolveConfig({ ...given, target_repo, state_dir });
  const stateDir = config.state_dir;
  await checkPlaces(config);

  // A run begins under this lock.
  return withStateLock(stateDir, 'identity', async () => {
    if (await hasStarted(stateDir)) {
      throw new Refusal(
        `${stateDir} holds a run that has begun, so its run.json stays; choose another --state-dir`,
      );
    }
    const runId = await runIdFor(stateDir);
    await writeScoped(config, runId);
    return scopedStatus(config, runId);
  });
}
