import { existsSync } from 'node:fs';
import { currentRepo } from '../../client/runs.js';
import { shellWord } from '../../rules/text.js';
import type { ImproveConfig } from '../../schemas/improve/config.js';
import { statePaths } from '../../state/paths.js';
import { readScoped, scopedStatus } from '../../state/scoped.js';
import { printJsonOrText } from '../../system/terminal.js';
import type { Status } from '../../views/status.js';

/** The folder's run, if it is only scoped. */
export async function scopedRun(
  stateDir: string,
): Promise<{ config: ImproveConfig; status: Status } | null> {
  const scoped = existsSync(statePaths(stateDir).events) ? null : await readScoped(stateDir);
  if (!scoped) return null;

  // Validation takes longer to load than all the rest of `cih status` takes to run.
  const { resolveConfig } = await import('../../config/settings.js');
  const config = resolveConfig({
    target_repo: currentRepo(),
    ...scoped.settings,
    state_dir: stateDir,
  });
  return { config, status: scopedStatus(config, scoped.runId) };
}

export function printScoped(status: Status, json: boolean | undefined): void {
  const where = `${status.run_id || 'The run'}: scoped, in ${statePaths(status.state_dir).run}`;
  const start = `Start it with: cih run --state-dir ${shellWord(status.state_dir)}`;
  printJsonOrText(json, status, `${where}\n${start}`);
}
