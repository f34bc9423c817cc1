import type { Outcomes } from './outcomes.js';

/** What a run that watched every line of these files never executed. */
export function unexecutedIn(
  { coverage, statements }: Outcomes,
  paths: string[],
): Outcomes['unexecuted'] {
  if (!coverage || !statements) return undefined;
  const entries = paths.flatMap((path) => {
    const lines = statements[path];
    if (!lines) return [];
    const missed = lines.filter((line) => !coverage[path]?.[line]);
    return [[path, { statements: lines.length, missed }]];
  });
  return Object.fromEntries(entries);
}
