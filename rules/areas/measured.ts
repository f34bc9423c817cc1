import type { Signal } from '../../schemas/improve/areas.js';
import { clip } from '../text.js';

// Turns what git and the project's tools print into signals.

const SAYS_FIX = /\b(fix(e[sd])?|bug(fix)?(es|s)?|hotfix|regression|crash|revert)\b/i;
const SAYS_TRIFLE =
  /\b(typos?|spelling|doc(s|strings?|tests?)?|lint|style|formatting|warnings?)\b/i;
/** A commit to more files is an import or a reformatting, which says nothing about any of them. */
const MOST_FILES_OF_COMMIT = 30;
const LOCATION = /([\p{L}\p{N}_@./-]+\.\w+)(?:[:(](\d+))?[\d:,)]*/u;

export interface LoggedCommit {
  subject: string;
  paths: string[];
}

export function historySignals(commits: LoggedCommit[]): Signal[] {
  const files = new Map<string, { changes: number; fixes: string[] }>();
  for (const { subject, paths } of commits) {
    for (const path of paths.length > MOST_FILES_OF_COMMIT ? [] : paths) {
      const file = files.get(path) ?? { changes: 0, fixes: [] };
      file.changes++;
      if (SAYS_FIX.test(subject) && !SAYS_TRIFLE.test(subject)) file.fixes.push(subject);
      files.set(path, file);
    }
  }

  const signals: Signal[] = [];
  for (const [path, { changes, fixes }] of files) {
    if (changes > 2) {
      const detail = `${changes} of the last ${commits.length} commits`;
      signals.push({ kind: 'changes_often', path, amount: changes, detail });
    }
    if (fixes.length > 1) {
      const latest = fixes.slice(0, 3).map((subject) => clip(subject, 100));
      const detail = `${fixes.length} fixes, lately: ${latest.join('; ')}`;
      signals.push({ kind: 'many_fixes', path, amount: fixes.length, detail });
    }
  }
  return signals;
}

/** The lines of a check's output that name a file. `resolve` gives its path from the root, if the repo has it. */
export function checkSignals(output: string, resolve: (name: string) => string | null): Signal[] {
  const lines = output.split('\n').map((line) => line.trim());
  return lines.flatMap((line, index): Signal[] => {
    const [location = '', name, number] = LOCATION.exec(line.slice(0, 500)) ?? [];
    const path = name === undefined ? null : resolve(name);
    if (path === null) return [];
    // Some tools print the place on a line of its own, with the message above or below it.
    const isBare = !/\p{L}/u.test(line.replace(location, ''));
    const text = isBare
      ? lines
          .slice(Math.max(0, index - 1), index + 2)
          .join(' ')
          .trim()
      : line;
    const at = number === undefined ? {} : { lines: [Number(number)] };
    return [{ kind: 'check', path, amount: 1, detail: clip(text, 300), ...at }];
  });
}
