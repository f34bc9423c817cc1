import { join } from 'node:path';
import { Refusal } from '../../schemas/errors.js';
import type { Project } from '../../schemas/project.js';
import { entryAt, listIfPresent, writeAtomically } from '../../system/files.js';
import { inClone, withScratch } from './folders.js';
import { gitIn, targetGit } from './git.js';
import { asLines, linesOf, shallowRoots } from './import.js';
import { refsUnder } from './refs.js';
import type { DroppedHistory } from './restore-history.js';

// A plain fetch from a shallow clone works while the user's repo has the commits where the history
// ends. So some history before the run's base stays, which lets the user rebase or squash that.

/** How many commits before the base to keep: the most that fit in `MAX_HISTORY_BYTES`. */
const DEPTHS = [0, 2, 8, 32, 128];
const MAX_HISTORY_BYTES = 4 * 2 ** 20;

interface ShrinkPlan extends Pick<DroppedHistory, 'parents'> {
  shallow: string[];
  /** The packed objects that stay, as lines of `rev-list --objects`. */
  objects: string[];
  bytes: number;
}

function idOf(line: string): string {
  return line.split(' ', 1)[0] ?? '';
}

/** The objects that the run wrote. All are kept, as its state names commits that no ref does. */
async function looseObjects(project: Project): Promise<Set<string>> {
  const loose = new Set<string>();
  for (const folder of await listIfPresent(inClone(project, 'objects'))) {
    for (const name of await listIfPresent(inClone(project, 'objects', folder))) {
      if (/^[0-9a-f]{40,}$/.test(folder + name)) loose.add(folder + name);
    }
  }
  return loose;
}

/** The commits at which history ends if `depth` commits before `base` stay. */
async function boundaryOf(project: Project, base: string, depth: number): Promise<string[]> {
  if (depth === 0) return [base];
  const git = gitIn(project);
  const oldest = await git.line(['rev-list', '--first-parent', `--skip=${depth}`, '-1', base]);
  if (!oldest) return [];
  const commits = linesOf(await git.run(['rev-list', '--boundary', base, `^${oldest}`]));
  return commits.filter((line) => line.startsWith('-')).map((line) => line.slice(1));
}

async function parentsOf(project: Project, commits: string[]): Promise<ShrinkPlan['parents']> {
  if (commits.length === 0) return {};
  const args = ['rev-list', '--no-walk', '--parents', '--stdin'];
  const lines = linesOf(await gitIn(project).run(args, { input: asLines(commits) }));
  const withParents = lines.filter((line) => line.includes(' '));
  return Object.fromEntries(withParents.map((line) => [idOf(line), line.split(' ').slice(1)]));
}

async function objectsNeeded(project: Project, shallow: string[]): Promise<string[]> {
  const loose = await looseObjects(project);
  // A partial clone lacks old files, and a snapshot that held a secret has lost that file.
  const args = ['rev-list', '--objects', '--missing=allow-any', '--branches', '--glob=refs/cih'];
  const listed = await withScratch(project, async (folder) => {
    const env = { GIT_SHALLOW_FILE: join(folder, 'shallow') };
    await writeAtomically(env.GIT_SHALLOW_FILE, asLines(shallow), 'lazily');
    return gitIn(project).run([...args, '--stdin'], { env, input: asLines([...loose]) });
  });
  return linesOf(listed).filter((line) => !loose.has(idOf(line)));
}

async function planAt(project: Project, depth: number): Promise<ShrinkPlan> {
  const boundary: string[] = [];
  for (const base of await refsUnder(project, 'imported')) {
    boundary.push(...(await boundaryOf(project, base, depth)));
  }
  const parents = await parentsOf(project, boundary);
  const shallow = [
    ...(await shallowRoots(inClone(project))),
    ...Object.keys(parents),
    ...Object.keys(await parentsOf(project, await refsUnder(project, 'submodules'))),
  ];

  const objects = await objectsNeeded(project, shallow);
  const sizes = await gitIn(project).run(['cat-file', '--batch-check=%(objectsize:disk)'], {
    input: asLines(objects.map(idOf)),
  });
  const bytes = linesOf(sizes).reduce((sum, size) => sum + Number(size), 0);
  return { parents, shallow, objects, bytes };
}

/** Whether refs of the user's own lead to these commits. A branch of cih's is soon deleted. */
async function targetHolds(project: Project, commits: string[]): Promise<boolean> {
  if (!(await entryAt(join(project.target.root, '.git')))) return false;
  const args = ['rev-list', '-1', ...commits, '--not', '--exclude=refs/heads/cih/*', '--all'];
  const { exitCode, stdout } = await targetGit(project).attempt(args);
  return exitCode === 0 && stdout === '';
}

/** Chooses where the clone's history will end. It drops only what the target has too. */
export async function planShrink(project: Project): Promise<ShrinkPlan> {
  const smallest = await planAt(project, 0);
  let chosen: ShrinkPlan | undefined;

  for (const depth of DEPTHS) {
    const plan = depth === 0 ? smallest : await planAt(project, depth);
    if (chosen && plan.bytes > smallest.bytes + MAX_HISTORY_BYTES) break;
    if (await targetHolds(project, Object.keys(plan.parents))) chosen = plan;
  }
  if (chosen) return chosen;
  throw new Refusal(
    `${project.target.root} is gone or no longer has the run's history, so the clone keeps its copy`,
  );
}
