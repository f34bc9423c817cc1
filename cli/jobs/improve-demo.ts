import { join } from 'node:path';
import { quote } from 'shell-quote';
import { pythonWithPytest } from '../../activities/demo/python.js';
import { ensureDemoRepo } from '../../activities/demo/repo.js';
import type { GivenSettings } from '../../client/options.js';
import { withScratchState } from '../../client/scratch.js';
import { packageFile } from '../../system/paths.js';
import { say } from '../../system/terminal.js';

export async function demoSettings(folder: string, state_dir: string): Promise<GivenSettings> {
  const python = await withScratchState('demo', (_, scope) => pythonWithPytest(say, scope));
  const repo = join(folder, 'billing');
  await ensureDemoRepo(repo, packageFile('examples', 'demo', 'project'));

  return {
    target_repo: repo,
    state_dir,
    mode: 'until-converged',
    agent: 'recorded',
    recording: packageFile('examples', 'demo', 'recording'),
    test_command: quote([python, '-m', 'pytest']),
    // A recording does no better the second time.
    exec_review_retries: 0,
    opportunity_max_attempts: 1,
    convergence_dry_streak: 1,
  };
}
