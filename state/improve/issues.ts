import type { TrackerIssue } from '../../schemas/improve/issue.js';
import { readStored, store } from '../../system/files.js';
import { statePaths } from '../paths.js';

export async function readStoredIssues(stateDir: string): Promise<TrackerIssue[]> {
  return (await readStored<TrackerIssue[]>(statePaths(stateDir).issues)) ?? [];
}

export function storeIssues(stateDir: string, issues: TrackerIssue[]): Promise<void> {
  return store(statePaths(stateDir).issues, issues);
}
