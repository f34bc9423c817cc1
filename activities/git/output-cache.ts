import type { Project } from '../../schemas/project.js';
import { gitIn } from './git.js';

// What git says of a commit's contents never changes, and to start git costs far more than to read.

const MOST_CHARACTERS = 16_000_000;
const MOST_ANSWERS = 2000;
const OBJECT_NAME = /^([0-9a-f]{40}|[0-9a-f]{64})$/;

/** The one that was used last comes last. */
const answers = new Map<string, string>();
let characters = 0;

function remember(key: string, answer: string): void {
  characters += answer.length - (answers.get(key)?.length ?? 0);
  answers.delete(key);
  answers.set(key, answer);

  for (const [oldest, { length }] of answers) {
    if (characters <= MOST_CHARACTERS && answers.size <= MOST_ANSWERS) return;
    answers.delete(oldest);
    characters -= length;
  }
}

/** What a command prints that reads only these commits of the clone. A ref is looked up anew. */
export async function cachedOutput(
  project: Project,
  args: string[],
  commits: string[],
): Promise<string> {
  const key = JSON.stringify([project.stateDir, args]);
  const answer = answers.get(key) ?? (await gitIn(project).run(args));
  if (commits.every((commit) => OBJECT_NAME.test(commit))) remember(key, answer);
  return answer;
}

/** The same, for a command that was given `-z`. */
export async function cachedList(
  project: Project,
  args: string[],
  commits: string[],
): Promise<string[]> {
  return (await cachedOutput(project, args, commits)).split('\0').slice(0, -1);
}
