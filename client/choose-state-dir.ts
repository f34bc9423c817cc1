import { isDeepStrictEqual } from 'node:util';
import { Damaged } from '../schemas/errors.js';
import { readFinalState } from '../state/identity.js';
import { readView } from '../state/journal.js';
import type { HostOptions } from './host.js';
import { assertIntact } from './intact.js';
import type { GivenSettings } from './plan.js';
import { currentRepo, isExported, isOwned, latestRun, newStateDir } from './runs.js';

/** Runs of other jobs, tickets and problems may wait beside the one that is meant. An edited ticket is another. */
function isSameWork(config: GivenSettings | undefined, given: GivenSettings): boolean {
  const subject = given.job === 'optimize' ? ['target_repo', 'run_name'] : ['ticket', 'until'];
  return ['job', ...subject].every((key) => isDeepStrictEqual(config?.[key], given[key]));
}

/** The folder that was given, or else that of the unfinished run of the same work, or a new one. */
export async function chooseStateDir(
  given: GivenSettings,
  say?: HostOptions['say'],
): Promise<string> {
  if (given.state_dir !== undefined) return String(given.state_dir);
  // A problem's folder is no repo, so its runs are found from where the user stands.
  const repo = String((given.job === 'optimize' ? null : given.target_repo) ?? currentRepo());
  const latest = await latestRun(repo, async (identity, stateDir) =>
    isSameWork((identity ?? (await readView(stateDir)))?.config, given),
  );
  if (!latest) return newStateDir(repo);

  try {
    if (!(await isOwned(latest))) await assertIntact(latest);
  } catch (error) {
    if (!(error instanceof Damaged)) throw error;
    say?.(`The latest run cannot go on, so this is a new one: ${error.message}`);
    return newStateDir(repo);
  }

  const view = await readView(latest);
  const unfinished = view ? !(await isExported(latest, view)) : !(await readFinalState(latest));
  return unfinished ? latest : newStateDir(repo);
}
