import { LRUCache } from 'lru-cache';
import type { Project } from '../../schemas/project.js';
import { gitIn } from './git.js';

const OBJECT_NAME = /^([0-9a-f]{40}|[0-9a-f]{64})$/;

// A commit's contents never change, and starting git is slow.
const outputs = new LRUCache<string, string>({
  max: 2000,
  maxSize: 16_000_000,
  // A size must be positive, and an output may be empty.
  sizeCalculation: (output) => output.length + 1,
});

/** The output of a command that reads only these commits. It is not cached if one is a ref. */
export async function cachedOutput(
  project: Project,
  args: string[],
  commits: string[],
): Promise<string> {
  const key = JSON.stringify([project.stateDir, args]);
  const output = outputs.get(key) ?? (await gitIn(project).run(args));
  if (commits.every((commit) => OBJECT_NAME.test(commit))) outputs.set(key, output);
  return output;
}

/** The same, for a command that was given `-z`. */
export async function cachedList(
  project: Project,
  args: string[],
  commits: string[],
): Promise<string[]> {
  return (await cachedOutput(project, args, commits)).split('\0').slice(0, -1);
}
