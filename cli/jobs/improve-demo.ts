import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { quote } from 'shell-quote';
import { pythonWithPytest } from '../../activities/demo/python.js';
import { ensureDemoRepo } from '../../activities/demo/repo.js';
import type { GivenSettings } from '../../client/options.js';
import { packageFile } from '../../system/paths.js';
import { say } from '../terminal.js';

export async function demoSettings(folder: string, state_dir: string): Promise<GivenSettings> {
  const python = await findPython();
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

async function findPython(): Promise<string> {
  const registry = await mkdtemp(join(tmpdir(), 'cih-'));
  try {
    return await pythonWithPytest(say, { signal: new AbortController().signal, registry });
  } finally {
    await rm(registry, { recursive: true, force: true });
  }
}
