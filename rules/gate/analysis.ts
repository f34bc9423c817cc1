/** A changed file. The text is null on the side where the file does not exist. */
export interface FileRevision {
  path: string;
  isTest: boolean;
  /** Its folder holds tests, so it may assert on their behalf though it counts as source. */
  besideTests?: boolean;
  before: string | null;
  after: string | null;
}

/** What a parser of the language makes of a changed file. */
export interface FileAnalysis {
  path: string;
  /** Where changed statements start. Comments, layout and documentation are no change. */
  changedLines: number[];
  /** Where new code looks for a test run, or reaches into the test framework. */
  frameworkLines: number[];
  /** Assertions that the old version held and the new one does not. */
  lostAssertions: string[];
  /** Every old test in it is untouched, and so is all that they use. */
  onlyAdds: boolean;
  /** New code in it may alter how tests in other files end, say by acting at import. */
  affectsOtherFiles: boolean;
}

/** One small fault, put into the source for the length of a run. */
export interface Mutant {
  path: string;
  line: number;
  /** Tells the mutants of one file apart. */
  index: number;
  description: string;
}

function linesOf(text: string | null): string[] {
  return (text ?? '').split('\n').map((line) => line.trim());
}

/** The indexes of the lines that `others` lacks, or has fewer of. */
export function unmatched(lines: string[], others: string[]): number[] {
  const left = new Map<string, number>();
  for (const line of others) left.set(line, (left.get(line) ?? 0) + 1);
  return lines.flatMap((line, index) => {
    const count = left.get(line) ?? 0;
    left.set(line, count - 1);
    return count > 0 ? [] : [index];
  });
}

/** The best that can be done with no parser. It cannot tell which lines are statements. */
export function analyzeAsText(
  { path, isTest, before, after }: FileRevision,
  patterns: { framework: RegExp; assertion: RegExp; isolatesFiles: boolean },
): FileAnalysis {
  const [old, current] = [linesOf(before), linesOf(after)];
  const added = isTest ? [] : unmatched(current, old);
  const removed = isTest ? unmatched(old, current).map((index) => old[index] ?? '') : [];
  return {
    path,
    changedLines: [],
    frameworkLines: added
      .filter((index) => patterns.framework.test(current[index] ?? ''))
      .map((index) => index + 1),
    lostAssertions: removed.filter((line) => patterns.assertion.test(line)),
    onlyAdds: false,
    affectsOtherFiles: isTest && !patterns.isolatesFiles,
  };
}

/** A test file that is not code, such as a page of doctests. */
export function analyzeAsPage(revision: FileRevision): FileAnalysis {
  return analyzeAsText(revision, { framework: /^$/, assertion: /^>>> /, isolatesFiles: false });
}
