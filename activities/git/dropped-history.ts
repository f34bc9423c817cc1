import { join } from 'node:path';
import type { Project } from '../../schemas/project.js';
import { statePaths } from '../../state/paths.js';

/** What `shrinkClone` took out of the clone, for `restoreHistory` to put back. */
export interface DroppedHistory {
  /** The commits that became shallow roots, each with its parents. */
  parents: Record<string, string[]>;
  tags: string[];
}

export function droppedHistoryFile(project: Project): string {
  return join(statePaths(project.stateDir).clone, 'dropped-history');
}
