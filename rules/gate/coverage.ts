import { type ClassifiedFile, changedLines } from './change.js';
import {
  countsAsTested,
  coverageThatCounts,
  type Outcomes,
  type Part,
  passes,
  type Unwatched,
  type Watch,
} from './outcomes.js';

/** What a run that watched every line of these files never executed. */
export function unexecutedIn(run: Outcomes, paths: string[]): Outcomes['unexecuted'] {
  const { coverage, statements } = run;
  if (!coverage || !statements) return undefined;
  const entries = paths.flatMap((path) => {
    const lines = statements[path];
    if (!lines) return [];
    const missed = lines.filter(
      (line) => !coverage[path]?.[line] && !whyUnwatched(run, path, line),
    );
    return [[path, { statements: lines.length, missed }]];
  });
  return Object.fromEntries(entries);
}

/** What a run watches of a change: its changed statements, and the assertions of its changed tests. */
export function watchedIn(files: ClassifiedFile[]): Watch {
  const tests = files.filter(
    ({ kind, status, analysis }) =>
      (kind === 'test' || kind === 'helper') &&
      status !== 'deleted' &&
      analysis &&
      (analysis.extent ?? 'code') === 'code',
  );
  const assertions = tests.map(({ path }) => [path, 'assertions']);
  const loading = files.filter(({ analysis }) => analysis?.mustLoad).map(({ path }) => [path, []]);
  return { ...Object.fromEntries([...assertions, ...loading]), ...changedLines(files) };
}

/** The edited modules that the run never loaded, and that have no changed line to show it. */
export function notLoaded(files: ClassifiedFile[], run: Outcomes): ClassifiedFile[] {
  return files
    .filter(({ analysis }) => analysis?.mustLoad && analysis.changedLines.length === 0)
    .filter(({ path }) => !run.parts?.[path] && !whyUnwatched(run, path));
}

const WHY_UNWATCHED: Record<Unwatched['why'], string> = {
  'compiled-elsewhere': 'a decorator compiles it',
  'source-read': 'another tool reads its source, and may run that instead',
  'import-hook': 'another import hook loads it',
  'no-probe': 'cih cannot put a probe there',
  'not-built': 'it is not built for this platform, or with these tags or features',
  'probes-fail': "tests fail with cih's coverage probes, and pass without them",
};

export function probesFailed({ unwatched = [] }: Outcomes): boolean {
  return unwatched.some(({ why }) => why === 'probes-fail');
}

export function whyUnwatched(run: Outcomes, path: string, line?: number): string | undefined {
  const holds = ({ lines }: Unwatched): boolean =>
    !lines || line === undefined || (lines[0] <= line && line <= lines[1]);
  const found = run.unwatched?.find((one) => one.path === path && holds(one));
  return found && WHY_UNWATCHED[found.why];
}

/** Those of these lines that did not report, and may have run all the same. */
export function unwatchedAmong(
  lines: Record<string, number[]>,
  run: Outcomes,
): { path: string; line: number; why: string }[] {
  return Object.entries(lines).flatMap(([path, numbers]) =>
    numbers.flatMap((line) => {
      const why = !run.coverage?.[path]?.[line] && whyUnwatched(run, path, line);
      return why ? [{ path, line, why }] : [];
    }),
  );
}

function encloses({ span: outer }: Part, { span: inner }: Part): boolean {
  const startsBefore = (outer[0] - inner[0] || outer[1] - inner[1]) <= 0;
  return startsBefore && (outer[2] - inner[2] || outer[3] - inner[3]) >= 0;
}

/** The outermost branches and assertions that no passing test ran, in statements that did run. */
export function missedParts(run: Outcomes): (Part & { path: string })[] {
  const counts = countsAsTested(run);
  const coverage = coverageThatCounts(run);

  return Object.entries(run.parts ?? {}).flatMap(([path, parts]) => {
    const tests = run.tests.filter(({ file }) => file === path);
    const notPassed = tests.filter((test) => !passes(test));
    const names = new Set(notPassed.map(({ id }) => id.split('[', 1)[0]?.split('::').at(-1)));
    // A test that is skipped here, alone or with its whole file, runs on some other machine.
    const isSkipped = ({ within }: Part): boolean =>
      names.has(within) || (tests.length === 0 && run.testFiles.includes(path));

    const missed = parts.filter(
      (part) =>
        !whyUnwatched(run, path, part.line) &&
        (part.kind === 'assertion'
          ? !part.tests && !isSkipped(part)
          : coverage?.[path]?.[part.line] && !(part.tests && counts(part.tests))),
    );
    return missed
      .filter((part) => !missed.some((other) => other !== part && encloses(other, part)))
      .map((part) => ({ ...part, path }));
  });
}

/** Columns count bytes of UTF-8. */
export function textOf({ span: [line, column, endLine, endColumn] }: Part, source: string): string {
  const lines = source.replace(/^\uFEFF/, '').split(/\r\n?|\n/);
  const encode = (text = ''): Uint8Array => new TextEncoder().encode(text);
  const bytes = encode(lines.slice(line - 1, endLine).join('\n'));
  const after = encode(lines[endLine - 1]).length - endColumn;
  return new TextDecoder().decode(bytes.subarray(column, bytes.length - after));
}

/** Whether the change adds this code, rather than keeping, moving or reformatting it. */
export function isAdded(code: string, before: string, after: string): boolean {
  const bare = (text: string): string => text.replace(/[\s,]/g, '').replaceAll("'", '"');
  return bare(after).split(bare(code)).length > bare(before).split(bare(code)).length;
}

const LINES_ABOVE = 5;

/** Code as common as `True` may be added anywhere, so a part's lines, and those above, must be new too. */
export function isNewPart(part: Part, source: string, before: string, after: string): boolean {
  const lines = source.split(/\r\n?|\n/);
  const withAbove = (count: number): string =>
    lines.slice(Math.max(0, part.span[0] - 1 - count), part.span[2]).join('\n');
  return [textOf(part, source), withAbove(0), withAbove(LINES_ABOVE)].every((code) =>
    isAdded(code, before, after),
  );
}
