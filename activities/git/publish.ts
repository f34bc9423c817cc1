import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Project } from '../../schemas/project.js';
import { withStateLock } from '../../state/lock.js';
import { entryAt, listIfPresent, readIfPresent, readStored, store } from '../../system/files.js';
import { inClone } from './folders.js';
import { type Git, targetGit } from './git.js';
import { exportLfs } from './lfs.js';
import { syncObjects, syncRef } from './sync.js';
import { commonDirOf } from './target.js';

/** `cause` follows the branch's name, and `reason` is the whole sentence for a run's user. */
type Publication = { kind: 'published' } | { kind: 'private'; cause: string; reason: string };

/** Where cih left the branch: one commit, or two if it was killed while moving the branch. */
type KnownTips = string[];

const FETCH = [
  'fetch',
  '--quiet',
  '--no-tags',
  '--no-prune',
  '--no-write-fetch-head',
  '--no-recurse-submodules',
  '--no-auto-gc',
  '--no-write-commit-graph',
];

async function isCheckedOut(project: Project, gitDir: string, ref: string): Promise<boolean> {
  const worktrees = await targetGit(project).run(['worktree', 'list', '--porcelain']);
  if (worktrees.split('\n').includes(`branch ${ref}`)) return true;

  // A branch that is being rebased is listed as a detached HEAD.
  const linked = await listIfPresent(join(gitDir, 'worktrees'));
  for (const folder of [gitDir, ...linked.map((name) => join(gitDir, 'worktrees', name))]) {
    for (const kind of ['rebase-merge', 'rebase-apply']) {
      if ((await readIfPresent(join(folder, kind, 'head-name')))?.trim() === ref) return true;
    }
  }
  return false;
}

/** Git cannot have both a branch `cih` and a branch `cih/x`. */
async function conflictingBranch(git: Git, branch: string): Promise<string | undefined> {
  const prefix = `refs/heads/${branch.split('/')[0]}`;
  const names = await git.line(['for-each-ref', '--format=%(refname:lstrip=2)', prefix]);
  return names.split('\n').find((name) => branch.startsWith(`${name}/`));
}

/** A live git holds a ref's lock for an instant, so one that stays was left by a killed fetch. */
async function clearStaleLock(lock: string): Promise<void> {
  for (let round = 0; round < 20; round++) {
    const entry = await entryAt(lock);
    if (!entry) return;
    if (Date.now() - entry.mtimeMs > 2000) break;
    await sleep(100);
  }
  await rm(lock, { force: true });
}

async function moveBranch(project: Project, branch: string, commit: string): Promise<Publication> {
  const clone = inClone(project);
  const git = targetGit(project);
  const ref = `refs/heads/${branch}`;
  const record = join(clone, 'published', encodeURIComponent(branch));
  const keptPrivate = (why: string): Publication => ({
    kind: 'private',
    cause: why,
    reason: `branch ${branch} ${why}; the run's work is in ${clone}`,
  });

  if (!(await entryAt(join(project.target.root, '.git')))) {
    return keptPrivate(`cannot be written, as ${project.target.root} is no longer a checkout`);
  }
  const gitDir = await commonDirOf(project);
  const now = (await git.attempt(['rev-parse', '--verify', '--quiet', ref])).stdout.trim();

  if (now !== commit) {
    const known = (await readStored<KnownTips>(record)) ?? [];
    if (now && !known.includes(now)) return keptPrivate('was moved by someone else');
    if (await isCheckedOut(project, gitDir, ref)) return keptPrivate('is checked out');

    const conflicting = !now && (await conflictingBranch(git, branch));
    if (conflicting) return keptPrivate(`cannot be made while a branch is named ${conflicting}`);

    await store(record, [now, commit]);
    await clearStaleLock(join(gitDir, `${ref}.lock`));
    // A power cut can leave the ref empty under git before 2.36, and git itself cannot fix that.
    const file = await entryAt(join(gitDir, ref));
    if (file?.isFile() && file.size === 0) await rm(join(gitDir, ref));
    await exportLfs(project, gitDir, commit);
    // Version 2 of the protocol serves a commit that no ref names.
    const fetch = await git.attempt([...FETCH, clone, `${commit}:${ref}`], {
      env: { GIT_ALLOW_PROTOCOL: 'file' },
      settings: ['protocol.version=2', 'fetch.bundleURI='],
    });
    // Git can reject a ref and still exit with 0, as it does for a shallow source.
    const after = (await git.attempt(['rev-parse', '--verify', '--quiet', ref])).stdout.trim();
    if (after !== commit) {
      return keptPrivate(`could not be moved (${fetch.stderr.trim() || 'not a fast-forward'})`);
    }
  }
  await syncObjects(gitDir);
  await syncRef(gitDir, ref);
  await store(record, [commit]);
  return { kind: 'published' };
}

/** Moves the run's branch in the target forward, unless the user has taken it over. */
export function publish(
  project: Project,
  { branch, commit }: { branch: string; commit: string },
): Promise<Publication> {
  return withStateLock(project.stateDir, 'git-publish', () => moveBranch(project, branch, commit));
}
