import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { EVALUATOR, teamPath } from '../../rules/names.js';
import type { RunView } from '../../schemas/view.js';
import { statePaths } from '../../state/paths.js';
import { oneLine } from '../../system/text.js';

/** What each running agent last did, or how far the gate or the evaluator has got, by team; the audit's is under null. */
export type StatusLines = Map<string | null, string>;

export async function readStatusLines(
  stateDir: string,
  view: RunView | null,
): Promise<StatusLines> {
  const activity: StatusLines = new Map();
  const { calls, progressLine } = statePaths(stateDir);
  const iteration = view?.job === 'improve' ? view.iterations.at(-1) : undefined;
  const atTheGate =
    iteration?.teams.filter(({ end, stages }) => !end && stages.at(-1)?.stage === 'gate') ?? [];
  const evaluated =
    view?.job === 'optimize' ? view.coders.filter(({ stage }) => stage === 'evaluating') : [];
  const files = [
    ...evaluated.map(({ id }) => ({ team: id, file: progressLine(EVALUATOR) })),
    ...atTheGate.map(({ id }) => ({
      team: id,
      file: progressLine(`${teamPath(iteration?.number ?? 0, id)}/gate`),
    })),
    ...(view?.calls_running ?? []).map(({ key, team }) => ({
      team,
      file: join(calls, key, 'activity'),
    })),
  ];
  for (const { team, file } of files) {
    const text = oneLine(await readFile(file, 'utf8').catch(() => ''));
    if (text) activity.set(team, text);
  }
  return activity;
}
