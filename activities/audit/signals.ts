import { posix } from 'node:path';
import { linesIn, sourcesIn } from '../../rules/areas/divide.js';
import { checkSignals, historySignals, type LoggedCommit } from '../../rules/areas/measured.js';
import { matcher } from '../../rules/gate/paths.js';
import { clip, count } from '../../rules/text.js';
import { onError } from '../../schemas/errors.js';
import type { Area, Signal } from '../../schemas/improve/areas.js';
import { type Project, projectOf, type RunInfo } from '../../schemas/project.js';
import { knownFlaky } from '../gate/flaky-tests.js';
import { readUnexecuted, type SuiteMeasures } from '../gate/overview.js';
import { GitFailed } from '../git/failures.js';
import { changedFiles, listFiles } from '../git/index.js';
import { cachedList } from '../git/read.js';
import { redactorFor } from '../sandbox/redact.js';

const MOST_COMMITS = 1000;

/** None if git cannot read them, as in a partial clone. */
async function recentCommits(project: Project, commit: string): Promise<LoggedCommit[]> {
  const format = ['--format=%x00%s', '--name-only', '--no-renames', '-z'];
  const args = ['log', `--max-count=${MOST_COMMITS}`, '--no-merges', ...format, commit, '--'];
  const fields = await cachedList(project, args, [commit]).catch(onError(GitFailed, []));
  const commits: LoggedCommit[] = [];
  // An empty field comes before each subject, and a line break before its first path.
  for (let index = 0; index < fields.length; index++) {
    const field = fields[index] ?? '';
    if (field === '') commits.push({ subject: fields[++index] ?? '', paths: [] });
    else commits.at(-1)?.paths.push(field.replace(/^\n/, ''));
  }
  return commits;
}

/** None if the clone lacks the last run's base, as after a rebase. */
async function editSignals(project: Project, from: string | null, to: string): Promise<Signal[]> {
  const files = from ? await changedFiles(project, from, to).catch(onError(GitFailed, [])) : [];
  return files.map(({ path, status }) => ({
    kind: 'changed_since_last_run',
    path,
    amount: 1,
    detail: status,
  }));
}

/** Coverage is measured at the run's base, so a file that has changed since has no signal. */
async function untestedSignals(run: RunInfo, head: string, areas: Area[]): Promise<Signal[]> {
  const project = projectOf(run);
  const measured = await readUnexecuted(project);
  if (!measured) return [];
  const changed = new Set((await changedFiles(project, run.base, head)).map(({ path }) => path));
  const isMeasured = matcher(measured.code);

  const signals = new Map<string, Signal>();
  for (const { pieces } of areas) {
    for (const path of sourcesIn(pieces).filter((each) => isMeasured(each) && !changed.has(each))) {
      const file = measured.files[path];
      if (!file) {
        // About every second line is a statement.
        const lines = linesIn(pieces.filter((piece) => piece.path === path));
        const amount = (signals.get(path)?.amount ?? 0) + lines / 2;
        signals.set(path, { kind: 'untested', path, amount, detail: 'no test loads this file' });
      } else if (file.missed.length > 0) {
        const { missed: lines, statements } = file;
        const detail = `no test executes ${lines.length} of its ${count(statements, 'statement')}`;
        signals.set(path, { kind: 'untested', path, amount: lines.length, detail, lines });
      }
    }
  }
  return [...signals.values()];
}

function testSignals(kind: Signal['kind'], tests: { id: string; file: string }[]): Signal[] {
  return tests.map(({ id, file }) => ({ kind, path: file, amount: 1, detail: clip(id, 300) }));
}

/** All that the harness knows of the files at `head` from runs that it makes anyway, and from git. */
export async function gatherSignals(
  run: RunInfo,
  head: string,
  known: { areas: Area[]; measures: SuiteMeasures | null; lastBase: string | null },
): Promise<Signal[]> {
  const project = projectOf(run);
  const { failing = [], warnings = [], check = '' } = known.measures ?? {};
  const files = new Set(await listFiles(project, head));
  const resolve = (name: string): string | null =>
    [posix.join(run.target.subfolder, name), posix.normalize(name)].find((path) =>
      files.has(path),
    ) ?? null;

  const source = new Set(known.areas.flatMap(({ pieces }) => sourcesIn(pieces)));
  const fromGit = [
    ...historySignals(await recentCommits(project, run.base)),
    ...(await editSignals(project, known.lastBase, run.base)),
  ];
  return [
    ...fromGit.filter(({ path }) => source.has(path)),
    ...(await untestedSignals(run, head, known.areas)),
    ...testSignals('failing_test', failing),
    ...testSignals('flaky_test', await knownFlaky(project)),
    ...checkSignals(redactorFor(project)(check), resolve),
    ...warnings.map(({ path, line, message }): Signal => {
      const at = line > 0 ? { lines: [line] } : {};
      return { kind: 'warning', path, amount: 1, detail: clip(message, 300), ...at };
    }),
  ];
}
