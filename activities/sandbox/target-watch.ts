import { existsSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { hasExternalAgent } from '../../rules/role-agents.js';
import { listSome } from '../../rules/text.js';
import type { JobConfig } from '../../schemas/jobs.js';
import type { Project } from '../../schemas/project.js';
import { withStateLock } from '../../state/lock.js';
import { statePaths } from '../../state/paths.js';
import { entryAt, readDisposable, store } from '../../system/files.js';
import { GitFailed } from '../git/failures.js';
import { targetGit } from '../git/git.js';
import { commonDirOf } from '../git/target.js';
import { sandboxFor } from './available.js';
import { redactorFor } from './redact.js';

/** A fingerprint for each ref and for each file that differs from HEAD. */
type Fingerprints = Record<string, string>;

interface Watch {
  marks: Fingerprints;
  /** Each change is reported once, or a user who keeps working would be told after every call. */
  named: string[];
}

const MAX_LISTED = 10;
const STATUS = ['--porcelain', '-z', '--no-renames', '--untracked-files=all'];

async function stamp(path: string): Promise<string> {
  const found = await entryAt(path);
  return found ? `${found.size} ${found.mtimeMs} ${found.mode}` : 'absent';
}

async function fingerprintsOf(project: Project): Promise<Fingerprints> {
  const git = targetGit(project);
  const gitDir = await commonDirOf(project);
  const marks: Fingerprints = {
    HEAD: (await git.attempt(['rev-parse', 'HEAD', '--symbolic-full-name', 'HEAD'])).stdout,
  };

  const refs = await git.line(['for-each-ref', '--format=%(refname) %(objectname)']);
  for (const [name = '', commit = ''] of refs.split('\n').map((line) => line.split(' '))) {
    if (!name.startsWith('refs/heads/cih/')) marks[name] = commit;
  }
  for (const entry of await git.list(['status', ...STATUS, '--ignore-submodules=dirty'])) {
    const path = entry.slice(3);
    marks[path] = `${entry.slice(0, 2)} ${await stamp(join(project.target.root, path))}`;
  }
  const hooks = await readdir(join(gitDir, 'hooks')).catch(() => []);
  for (const path of ['config', ...hooks.map((name) => `hooks/${name}`)]) {
    marks[`.git/${path}`] = await stamp(join(gitDir, path));
  }
  return marks;
}

function watchFile({ stateDir }: Project): string {
  return join(statePaths(stateDir).cache, 'target-watch');
}

/** Records the target's state, for later checks to compare with. */
export async function watchTarget(project: Project): Promise<void> {
  if (!existsSync(watchFile(project))) await targetChanges(project);
}

/**
 * Where `auto` found no sandbox, or the agents are external and so outside it, a note on what has
 * changed in the target since the last check.
 * It is only a note: the user is free to work in their checkout, and cih cannot tell who wrote.
 */
export async function targetChanges(project: Project): Promise<string[]> {
  // An evaluator's folder need not be a repo, and the run works from a frozen copy of it.
  if (project.heldOut) return [];
  const mode = project.settings.sandbox;
  const external = mode !== 'off' && hasExternalAgent(project.settings as JobConfig);
  if (!external && (mode !== 'auto' || (await sandboxFor(mode)).kind !== 'none')) return [];
  const file = watchFile(project);

  return withStateLock(project.stateDir, 'target-watch', async () => {
    const before = await readDisposable<Watch>(file);
    const marks = await fingerprintsOf(project).then(
      redactorFor(project),
      (error: unknown): Fingerprints => {
        if (error instanceof GitFailed && error.code) throw error;
        return { '.git, which git cannot read now': '' };
      },
    );

    const named = new Set(before?.named);
    const changed = Object.keys({ ...marks, ...before?.marks }).filter(
      (name) => before && before.marks[name] !== marks[name] && !named.has(name),
    );
    await store(file, { marks, named: [...named, ...changed] });
    if (changed.length === 0) return [];

    return [
      `The target changed while agents and tests ran without a sandbox: ` +
        `${listSome(changed, MAX_LISTED)}. If that was not you, review the changes.`,
    ];
  });
}
