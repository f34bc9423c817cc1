import type { Project } from '../../schemas/project.js';
import { GitFailed } from './failures.js';
import { gitIn } from './git.js';

const OPTIONS = { words: ['-w', '-F'], expressions: ['-w', '-E'] };

/** The text files of a commit in which one of the patterns matches whole words. */
export async function filesMatching(
  project: Project,
  commit: string,
  patterns: string[],
  kind: keyof typeof OPTIONS,
): Promise<string[]> {
  if (patterns.length === 0) return [];
  const args = ['grep', '-I', '-l', '-z', ...OPTIONS[kind], '-f', '-', commit];
  const result = await gitIn(project).attempt(args, { input: `${patterns.join('\n')}\n` });
  if (result.exitCode === 1) return [];
  if (result.exitCode !== 0) throw new GitFailed(args, result);
  return result.stdout
    .split('\0')
    .slice(0, -1)
    .map((entry) => entry.slice(commit.length + 1));
}
