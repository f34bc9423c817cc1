import { appendFile, mkdir, rename } from 'node:fs/promises';
import { join } from 'node:path';
import { BadInput } from '../../schemas/errors.js';
import type { Project } from '../../schemas/project.js';
import { withStateLock } from '../../state/lock.js';
import { statePaths } from '../../state/paths.js';
import { entryAt, syncNames, writeAtomically } from '../../system/files.js';
import { syncTree } from '../../system/sync.js';
import type { Scope } from '../process/scope.js';
import { removeTree } from './folders.js';
import { Git, gitIn, targetGit } from './git.js';
import { importObjects, linesOf } from './import.js';
import { hasGitLfs, importLfs, lfsConfig } from './lfs.js';
import { keepRef, refsUnder } from './refs.js';
import { importSubmodules } from './submodules.js';
import { addTags, objectOf } from './tags.js';
import { commonDirOf, userRules } from './target.js';

/** The user's global ignore file and the target's `info/exclude`, in git's order of precedence. */
async function personalIgnores(project: Project, gitDir: string): Promise<string> {
  const args = ['config', '--get', '--path', 'core.excludesFile'];
  const named = await targetGit(project).attempt(args);
  return userRules(project, named.stdout.trim(), 'ignore', join(gitDir, 'info', 'exclude'));
}

/** Wins over any `.gitattributes`, so that files go in and come out byte for byte. */
const VERBATIM = '* -text -eol -filter -ident -working-tree-encoding\n';

/** Built under another name and then renamed, so that a clone that exists is complete. */
async function createClone(project: Project, gitDir: string | null): Promise<void> {
  const { clone, gitLog } = statePaths(project.stateDir);
  const draft = `${clone}.draft`;
  await removeTree(draft);
  const firstMade = await mkdir(draft, { recursive: true });

  const format = gitDir
    ? await targetGit(project).line(['rev-parse', '--show-object-format'])
    : 'sha1';
  await new Git('private', draft, gitLog).run(
    ['init', '--quiet', '--bare', '--initial-branch=integration', `--object-format=${format}`],
    { env: { GIT_TEMPLATE_DIR: '', GIT_DEFAULT_REF_FORMAT: 'files' } },
  );
  if (gitDir) {
    await writeAtomically(join(draft, 'info', 'exclude'), await personalIgnores(project, gitDir));
    if (await hasGitLfs()) await writeAtomically(join(draft, 'lfs.config'), lfsConfig(clone));
    await appendFile(join(draft, 'config'), '[include]\npath = lfs.config\n');
  } else {
    await writeAtomically(join(draft, 'info', 'attributes'), VERBATIM);
  }
  await syncTree(draft);
  await removeTree(clone);
  await rename(draft, clone);
  await syncNames(draft, firstMade);
}

/** The tags that the commits descend from, as `packed-refs` lines. Builds use them as versions. */
async function ancestorTags(project: Project, commits: string[]): Promise<string[]> {
  const merged = commits.map((commit) => `--merged=${commit}`);
  const args = ['for-each-ref', '--format=%(objectname) %(refname)', ...merged, 'refs/tags'];
  return linesOf(await targetGit(project).run(args));
}

async function assertComplete(project: Project, commit: string): Promise<void> {
  const args = ['rev-list', '--objects', '--no-object-names', '--missing=print', '--no-walk'];
  const { exitCode, stdout } = await gitIn(project).attempt([...args, commit]);
  if (exitCode === 0 && !stdout.includes('?')) return;
  throw new BadInput(
    `${project.target.root} is a partial clone that lacks files of commit ${commit}, and cih uses ` +
      `no network; download them with "git archive ${commit} >/dev/null" there`,
  );
}

/** Creates the private clone, which has no remote, and imports these commits into it. */
export function ensureClone(project: Project, commits: string[], scope: Scope): Promise<void> {
  const { clone } = statePaths(project.stateDir);

  const fill = async (): Promise<void> => {
    const exists = await entryAt(join(clone, 'HEAD'));
    // Agents can read the clone's objects, so nothing of a held-out target goes into it.
    if (project.heldOut) return exists ? undefined : createClone(project, null);

    const imported = exists ? await refsUnder(project, 'imported') : [];
    const wanted = [...new Set(commits)].filter((commit) => !imported.includes(commit));
    if (exists && wanted.length === 0) return;

    const gitDir = await commonDirOf(project);
    if (!exists) await createClone(project, gitDir);
    if (wanted.length === 0) return;

    const tags = await ancestorTags(project, wanted);
    const tagged = tags.map(objectOf);
    const revs = [...wanted, ...tagged, ...imported.map((commit) => `^${commit}`)];
    await importObjects(project, gitDir, revs, scope);
    await addTags(project, tags);

    for (const commit of wanted) {
      // A partial clone may have fetched this commit's files since a later commit was imported.
      if (imported.length > 0) await importObjects(project, gitDir, [`${commit}^{tree}`], scope);
      await assertComplete(project, commit);
      await importLfs(project, gitDir, commit);
      await importSubmodules(project, { root: project.target.root, gitDir, commit }, scope);
      await keepRef(project, `imported/${commit}`, commit);
    }
  };
  return withStateLock(project.stateDir, 'git-clone', fill, scope.signal);
}
