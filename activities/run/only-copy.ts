import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { count } from '../../rules/text.js';
import type { Job, JobConfig } from '../../schemas/job.js';
import { type Project, projectOf, type RunInfo } from '../../schemas/project.js';
import type { RunView } from '../../schemas/view.js';
import { statePaths } from '../../state/paths.js';
import { candidateFiles } from '../evaluator/candidate.js';
import { entryAt } from '../git/folders.js';
import { Git } from '../git/git.js';
import { linesOf } from '../git/import.js';
import { isLfsExported } from '../git/lfs.js';
import { DIFF_TREE, rawChanges } from '../git/read.js';
import { commonDirOf } from '../git/target.js';

type ViewOf<Name extends Job> = Extract<RunView, { job: Name }>;

/** Not logged, so that looking at a run writes nothing and works on a full disk. */
function cloneGit({ stateDir }: Project): Git {
  const { clone } = statePaths(stateDir);
  return new Git('private', clone, null, { env: { GIT_DIR: clone } });
}

/** A cherry-pick or a squash leaves another commit, but the same files. */
async function hasFilesOf(project: Project, range: string[], held: Set<string>): Promise<boolean> {
  const changes = rawChanges(await cloneGit(project).list([...DIFF_TREE, '-z', ...range]));
  const written = changes.filter(({ status }) => status !== 'deleted');
  return written.length > 0 && written.every(({ after }) => held.has(after));
}

/** Why the target cannot stand in for these commits, each on the one before and the first on `base`. */
async function lackedBy(project: Project, base: string, commits: string[]): Promise<string | null> {
  const { root } = project.target;
  const head = commits.at(-1);
  if (!head) return null;
  if (!(await entryAt(join(root, '.git')))) return `${root} is gone, and the run landed work`;

  const args = ['rev-list', '--objects', '--no-object-names', '--missing=allow-any'];
  const { exitCode, stdout } = await new Git('target', root, null).attempt([
    ...args,
    ...['--all', `^${base}`],
  ]);
  if (exitCode !== 0) return `${root} lacks the commit that the landed work builds on`;
  const held = new Set(linesOf(stdout));
  const lacked: string[] = [];
  for (const [index, commit] of commits.entries()) {
    const range = [commits[index - 1] ?? base, commit];
    if (!held.has(commit) && !(await hasFilesOf(project, range, held))) lacked.push(commit);
  }
  if (lacked.length > 0) return `no ref in ${root} has ${count(lacked.length, 'landed change')}`;

  const exported = await isLfsExported(project, await commonDirOf(project), head);
  return exported ? null : `${root} lacks the LFS content of a landed change`;
}

async function landedWork(project: Project, { base }: ViewOf<'improve'>): Promise<string | null> {
  // The clone is asked, since a stop can come between a landing and its event.
  const args = ['rev-list', '--reverse', `${base}..refs/heads/integration`];
  const why = await lackedBy(project, base, linesOf(await cloneGit(project).run(args)));
  const { clone } = statePaths(project.stateDir);
  return why && `${why}; it is on the branch integration of ${clone}`;
}

async function appliedWork(project: Project, view: ViewOf<'ticket'>): Promise<string | null> {
  if (view.applied === null || !view.proposal) return null;
  const why = await lackedBy(project, view.proposal.base, [view.proposal.commit]);
  return why && `${why}; commit the files that the ticket wrote`;
}

async function championWork(project: Project, view: ViewOf<'optimize'>): Promise<string | null> {
  const { champion, baseline } = view;
  if (!champion || champion.id === baseline?.id) return null;
  const { root } = project.target;
  for (const { path, bytes } of await candidateFiles(project, champion.commit)) {
    const theirs = await readFile(join(root, path)).catch(() => null);
    if (!theirs?.equals(bytes))
      return `${root} lacks its champion; get it with cih champion --export`;
  }
  return null;
}

/** Says what a finished run's folder holds of its result that the user has nowhere else, if anything. */
export async function onlyCopyIn(
  stateDir: string,
  view: RunView,
  { run, prepared }: { run: RunInfo<JobConfig>; prepared: boolean },
): Promise<string | null> {
  if (!prepared) return null;
  const project = { ...projectOf(run), stateDir };
  switch (view.job) {
    case 'improve':
      return landedWork(project, view);
    case 'ticket':
      return appliedWork(project, view);
    case 'optimize':
      return championWork(project, view);
  }
}
