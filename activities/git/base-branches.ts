import { appendFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Project } from '../../schemas/project.js';
import { targetGit } from './git.js';
import { asLines, linesOf } from './import.js';

const USUAL = /^(main|master|trunk|dev|develop|HEAD)$/;

/** The target's refs that a check may compare with: its main and current branches, and any that it names. */
async function baseRefs(project: Project, command: string): Promise<string[]> {
  const format = '--format=%(refname) %(symref) %(HEAD)';
  const args = ['for-each-ref', format, 'refs/heads', 'refs/remotes'];
  const refs = linesOf(await targetGit(project).run(args)).map((line) => line.split(' '));
  const branchOf = (ref = ''): string => ref.replace(/^refs\/(heads|remotes\/[^/]+)\//, '');
  const wanted = new Set(
    refs.flatMap(([ref, target, current]) => [branchOf(target), current ? branchOf(ref) : '']),
  );
  const isBase = (name: string): boolean =>
    USUAL.test(name) || wanted.has(name) || command.includes(name);
  return refs.map(([ref = '']) => ref).filter((ref) => isBase(branchOf(ref)));
}

/** Points those refs at `base` in a worktree's throwaway `.git`, until its next checkout. */
export async function addBaseBranches(
  project: Project,
  { root, base, command }: { root: string; base: string; command: string },
): Promise<void> {
  const refs = await baseRefs(project, command);
  await appendFile(join(root, '.git', 'packed-refs'), asLines(refs.map((ref) => `${base} ${ref}`)));
}
