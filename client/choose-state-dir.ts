import { isDeepStrictEqual } from 'node:util';
import { Damaged } from '../schemas/errors.js';
import { readFinalState } from '../state/identity.js';
import { readView } from '../state/journal.js';
import { assertIntact } from './intact.js';
import { clientJob } from './jobs.js';
import type { GivenSettings, HostOptions } from './options.js';
import { currentRepo, isExported, isOwned, newStateDir, runsOf } from './runs.js';

/** A repo may have unfinished runs of several jobs, tickets and problems. */
async function latestOfSameWork(repo: string, given: GivenSettings): Promise<string | null> {
  const keys = ['job', ...clientJob(given.job).subjectKeys];
  for await (const { stateDir, identity } of runsOf(repo)) {
    const config: GivenSettings | undefined = (identity ?? (await readView(stateDir)))?.config;
    if (keys.every((key) => isDeepStrictEqual(config?.[key], given[key]))) return stateDir;
  }
  return null;
}

/** The folder that was given, or else that of the unfinished run of the same work, or a new one. */
export async function chooseStateDir(
  given: GivenSettings,
  say?: HostOptions['say'],
): Promise<string> {
  if (given.state_dir !== undefined) return String(given.state_dir);
  const repo = String(
    (clientJob(given.job).targetIsRepo ? given.target_repo : null) ?? currentRepo(),
  );
  const latest = await latestOfSameWork(repo, given);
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
