import type { Outcomes, TestOutcome, TestStatus } from './outcomes.js';

/** The ids of a file that hold a random value or a time between this prefix and suffix. */
export interface IdPattern {
  file: string;
  prefix: string;
  suffix: string;
  /** Those that match, but were the same in both runs. */
  except: string[];
}

const MARK = '<varies ';
const BEST_FIRST: TestStatus[] = ['passed', 'skipped', 'failed', 'hung', 'crashed'];

export function isStandIn(id: string): boolean {
  return id.includes(MARK);
}

/** A plain function's name holds no value. */
export function mayVary(id: string): boolean {
  return !isStandIn(id) && /[[\s]|\d{3}/.test(id);
}

function matches({ file, prefix, suffix, except }: IdPattern, test: TestOutcome): boolean {
  const { id } = test;
  return test.file === file && id.startsWith(prefix) && id.endsWith(suffix) && !except.includes(id);
}

/** Without the last ones that hold a digit, such as the date before a time that differs. */
function sharedWords(one: string[], other: string[]): string[] {
  const end = one.findIndex((word, at) => word !== other[at]);
  const shared = one.slice(0, Math.max(end, 0));
  return shared.slice(0, shared.findLastIndex((word) => !/\d/.test(word) || /::$/.test(word)) + 1);
}

function around(id: string, other: string): Pick<IdPattern, 'prefix' | 'suffix'> {
  const [row] = /^.*?::[^[\s]+\[(?=.*\]$)/s.exec(id) ?? [];
  if (row && other.startsWith(row)) return { prefix: row, suffix: ']' };

  const forwards = (text: string): string[] => text.split(/(?<=\s|::)/);
  const backwards = (text: string): string[] => text.split(/(?=\s)/).reverse();
  return {
    prefix: sharedWords(forwards(id), forwards(other)).join(''),
    suffix: sharedWords(backwards(id), backwards(other)).reverse().join(''),
  };
}

/** The patterns of the ids that differ between two runs of one commit. */
export function varyingIds(first: Outcomes, second: Outcomes): IdPattern[] {
  const onlyIn = (run: Outcomes, other: Outcomes): TestOutcome[] => {
    const ids = new Set(other.tests.map(({ id }) => id));
    return run.tests.filter(({ id }) => !ids.has(id) && !isStandIn(id));
  };
  const [gone, come] = [onlyIn(first, second), onlyIn(second, first)];
  const varying = new Set(come);
  const length = ({ prefix, suffix }: Omit<IdPattern, 'except'>) => prefix.length + suffix.length;

  const patterns: IdPattern[] = [];
  for (const test of come) {
    if (patterns.some((pattern) => matches(pattern, test))) continue;
    const [closest] = gone
      .filter(({ file }) => file === test.file)
      .map(({ id, file }) => ({ file, ...around(test.id, id), except: [] }))
      .sort((a, b) => length(b) - length(a));
    if (!closest) continue;
    const same = second.tests.filter((each) => !varying.has(each) && matches(closest, each));
    patterns.push({ ...closest, except: same.map(({ id }) => id) });
  }
  return patterns;
}

/**
 * Gives the tests whose ids vary the ids `…<varies 1>…`, `…<varies 2>…` and so on. Their order may vary
 * too, so those that pass come first: if fewer pass than before, one of these ids newly fails.
 */
export function withStableIds<Run extends Outcomes>(run: Run, patterns: IdPattern[]): Run {
  if (patterns.length === 0) return run;
  const rank = ({ status }: TestOutcome): number => BEST_FIRST.indexOf(status);
  const renamed = new Map<string, string>();
  for (const pattern of patterns) {
    const rows = run.tests.filter((test) => !renamed.has(test.id) && matches(pattern, test));
    for (const [at, { id }] of rows.sort((a, b) => rank(a) - rank(b)).entries()) {
      renamed.set(id, `${pattern.prefix}${MARK}${at + 1}>${pattern.suffix}`);
    }
  }

  const stable = (id: string): string => renamed.get(id) ?? id;
  const coverage = Object.entries(run.coverage ?? {}).map(([path, lines]) => [
    path,
    Object.fromEntries(Object.entries(lines).map(([line, ids]) => [line, ids.map(stable)])),
  ]);
  return {
    ...run,
    tests: run.tests.map((test) => ({ ...test, id: stable(test.id) })),
    coverage: run.coverage && Object.fromEntries(coverage),
  };
}
