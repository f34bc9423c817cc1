import { assertApart, limitsOf, resolveJobConfig } from '../../config/settings.js';
import { integrationBranch } from '../../rules/names.js';
import { BadInput } from '../../schemas/errors.js';
import type { JobConfig } from '../../schemas/job.js';
import { isOptimize, jobOf, projectOf, type RunInfo, type Target } from '../../schemas/project.js';
import type { FinalState } from '../../schemas/run-state.js';
import { readEarlierLedger } from '../../state/earlier-ledger.js';
import { type ClusterLocation, claimIdentity, readFinalState } from '../../state/identity.js';
import { readView } from '../../state/journal.js';
import { statePaths } from '../../state/paths.js';
import { removeTree } from '../git/folders.js';
import { inspectTarget, restoreHistory } from '../git/index.js';
import { assertNoSecrets } from '../sandbox/config-secrets.js';
import { placeInSeries } from './series.js';

export interface Opened {
  run: RunInfo<JobConfig>;
  /** Set if the state folder holds a finished run, which now goes on. */
  carry: FinalState | null;
  notes: string[];
}

interface Start {
  target: Target;
  base: string;
  notes: string[];
}

/** Checks what a config names on disk. It writes nothing, as the state folder may be the fault. */
export async function checkPlaces(config: JobConfig): Promise<Start> {
  assertNoSecrets(config);
  if (isOptimize(config))
    return { target: { root: config.target_repo, subfolder: '' }, base: '', notes: [] };

  const { target, head, branch, dirty } = await inspectTarget(config.target_repo);
  assertApart(target.root, config.state_dir);
  if ('continue_from' in config && config.continue_from !== null)
    await readEarlierLedger(config.continue_from);

  const start = `The run starts from the last commit of ${branch ?? 'the detached HEAD'}.`;
  const notes = dirty ? [`${start} Uncommitted work is not included, and is left alone.`] : [];
  return { target, base: head, notes };
}

/** The first activity. It does all that a client would, so that a bare client can start a run. */
export async function openRun(
  input: object,
  { workflowId, workflowType }: { workflowId: string; workflowType: string },
  cluster: ClusterLocation | null,
): Promise<Opened> {
  const config = resolveJobConfig(await placeInSeries(input, workflowId));
  if (jobOf(config) !== workflowType) {
    throw new BadInput(
      `the ${workflowType} workflow was given a config of the ${jobOf(config)} job`,
    );
  }
  const stateDir = config.state_dir;
  const carry = await readFinalState(stateDir);
  const begun = carry?.state.prepared ? carry.state.run : null;
  const start = begun ?? (await checkPlaces(config));

  const identity = await claimIdentity(config, cluster, workflowId);
  const view = await readView(stateDir);
  const unfinished = view !== null && view.finished_at !== carry?.finishedAt;
  if (
    identity.workflow_id !== workflowId ||
    unfinished ||
    jobOf(identity.config) !== jobOf(config)
  ) {
    throw new BadInput(
      `state folder ${stateDir} already holds ${identity.run_id} (workflow ${identity.workflow_id}); choose another`,
    );
  }
  const restoreNotes = carry
    ? await restoreHistory({ ...projectOf(carry.state.run), stateDir })
    : [];
  if ('id' in start) {
    const changes = { ...limitsOf(config), state_dir: stateDir };
    const run = { ...start, config: { ...start.config, ...changes } };
    return { run, carry, notes: restoreNotes };
  }

  // An optimize run that failed in set-up reads its mended problem anew.
  if (carry) await removeTree(statePaths(stateDir).lab);

  const { target, base } = start;
  const notes = [...start.notes, ...restoreNotes];
  const id = identity.run_id;
  const branch = jobOf(config) === 'improve' ? integrationBranch(id) : '';
  return { run: { id, config, target, base, branch, testCommand: '' }, carry, notes };
}
