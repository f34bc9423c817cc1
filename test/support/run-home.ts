import { mkdir, rename } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { advance, publish } from '../../activities/git/index.js';
import { newStateDir } from '../../client/runs.js';
import { statePaths } from '../../state/paths.js';
import { store, writeAtomically } from '../../system/files.js';
import { cloned } from '../activities/git/cloned.js';
import { git, newRepo } from './repo.js';
import { scratch } from './scratch.js';

interface PastRun {
  daysAgo: number;
  /** Each becomes one landed commit. */
  lands?: Record<string, string | null>[];
  settings?: object;
  /** Events besides the start and the end, given the base and the head. */
  events?: (base: string, head: string) => object[];
  finished?: boolean;
}

/** A state home, with runs of one repo that are written without a server. Their clones are real. */
export function runHome(repo = newRepo({ a: '1', b: '1' })) {
  const home = scratch();
  vi.stubEnv('XDG_STATE_HOME', home);
  onTestFinished(() => void vi.unstubAllEnvs());

  async function add({ daysAgo, lands = [], settings, events, finished = true }: PastRun) {
    const at = new Date(Date.now() - daysAgo * 86_400_000).toISOString();
    const id = `run-${at.slice(0, 10).replaceAll('-', '')}-000000-0000`;
    const stateDir = join(newStateDir(repo), '..', id);
    const { project, base, change } = await cloned(repo);
    let head = base;
    for (const files of lands) head = await change(files, head);
    const branch = `cih/${id}/integration`;
    await advance(project, { from: null, to: head });
    await publish(project, { branch, commit: head });

    await mkdir(dirname(stateDir), { recursive: true });
    await rename(project.stateDir, stateDir);

    const config = { ...project.settings, target_repo: repo, state_dir: stateDir, ...settings };
    const lines = [
      { type: 'run_started', run_id: id, config, base, branch },
      ...(events?.(base, head) ?? []),
      ...(finished ? [{ type: 'run_finished', stopped_reason: 'completed', detail: '' }] : []),
    ].map((body, n) => JSON.stringify({ id: `w#${n}`, at, iteration: null, team: null, ...body }));
    const paths = statePaths(stateDir);
    await writeAtomically(paths.events, `${lines.join('\n')}\n`);
    await store(paths.identity, { format: 1, run_id: id, config });
    const state = { run: { id, config, target: project.target, base, branch }, prepared: true };
    if (finished) await store(paths.carry, { state, finishedAt: at });
    return { id, stateDir, head, branch, deleteBranch: () => git(repo, 'branch', '-D', branch) };
  }

  return { home, repo, add };
}
