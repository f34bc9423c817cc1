import type { Project } from '../../schemas/project.js';
import { snapshot } from '../git/index.js';
import { discardIfLeaking } from '../sandbox/leaks.js';

interface CommittedEdits {
  commit: string;
  /** The files that the commit lacks, as they would make it too large. */
  leftOut: string[];
  /** Set if the commit held a secret, and has been discarded. */
  leak: string | null;
}

/** Commits what an agent has written. `live` is for an agent that is still running. */
export async function commitEdits(
  project: Project,
  { name, base }: { name: string; base: string },
  { live = false } = {},
): Promise<CommittedEdits> {
  const leftOut: string[] = [];
  const onOversized = (paths: string[]): void => void leftOut.push(...paths);
  const commit = await snapshot(project, name, base, { live, onOversized });
  return { commit, leftOut, leak: await discardIfLeaking(project, base, commit) };
}
