import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { RunView } from '../../schemas/view.js';
import { statePaths } from '../../state/paths.js';
import { oneLine } from '../../system/text.js';

/** What each running agent last did, by team; the audit's is under null. */
export type StatusLines = Map<string | null, string>;

export async function readStatusLines(
  stateDir: string,
  view: RunView | null,
): Promise<StatusLines> {
  const activity: StatusLines = new Map();
  for (const { key, team } of view?.calls_running ?? []) {
    const file = join(statePaths(stateDir).calls, key, 'activity');
    const text = oneLine(await readFile(file, 'utf8').catch(() => ''));
    if (text) activity.set(team, text);
  }
  return activity;
}
