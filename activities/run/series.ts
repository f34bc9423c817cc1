import { join } from 'node:path';
import { resolveConfig } from '../../config/settings.js';
import { isRecord } from '../../config/user-file.js';
import { BadInput, onError } from '../../schemas/errors.js';
import { readIdentity } from '../../state/identity.js';
import { readEarlierLedger } from '../../state/improve/earlier-ledger.js';
import { listIfPresent } from '../../system/files.js';

/** The latest run of the repo in `root` that left a ledger. One that failed in set-up left none. */
async function predecessor(root: string, targetRepo: string): Promise<string | null> {
  const runs: { stateDir: string; id: string }[] = [];
  for (const name of await listIfPresent(root)) {
    const stateDir = join(root, name);
    const identity = await readIdentity(stateDir);
    if (identity?.config.target_repo === targetRepo) runs.push({ stateDir, id: identity.run_id });
  }

  // Run ids sort by time, whatever the folders are called.
  for (const { stateDir } of runs.sort((a, b) => b.id.localeCompare(a.id))) {
    const ledger = await readEarlierLedger(stateDir).catch(onError(BadInput, []));
    if (ledger.length > 0) return stateDir;
  }
  return null;
}

/**
 * A Schedule gives every run the same input, and a workflow id of its own. So under `state_root`
 * the id names the state folder, and the run continues from the previous run's ledger.
 */
export async function placeInSeries(input: object, workflowId: string): Promise<object> {
  if (!isRecord(input) || !('state_root' in input)) return input;
  const { state_root: root, ...settings } = input;
  if (typeof root !== 'string' || root === '') throw new BadInput('state_root must be a path');
  if ('state_dir' in settings) throw new BadInput('give state_root or state_dir, not both');

  const name = workflowId.replace(/[^\w-]+/g, '-');
  const config = resolveConfig({ ...settings, state_dir: join(root, name) });
  const claimed = await readIdentity(config.state_dir);
  if (claimed && 'continue_from' in claimed.config) {
    return { ...config, continue_from: claimed.config.continue_from };
  }

  const earlier = await predecessor(root, config.target_repo);
  return { ...config, continue_from: earlier ?? config.continue_from };
}
