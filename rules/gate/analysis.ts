/** A file that holds both source and tests counts as two changed files with one path. */
export type FilePart = 'source' | 'test';

/** A changed file. The text is null on the side where the file does not exist. */
export interface FileRevision {
  path: string;
  isTest: boolean;
  /** The texts have spaces in the place of the other part. */
  part?: FilePart;
  /** Its folder holds tests, so it may assert on their behalf though it counts as source. */
  besideTests?: boolean;
  /** It is documentation that the runner collects. */
  isPage?: boolean;
  before: string | null;
  after: string | null;
}

/** How far the edits to a file go. Each includes those before it. */
export type Extent =
  /** Comments, docstrings, layout, and the text of a page. */
  | 'prose'
  /** Annotations, moves and renames. */
  | 'arrangement'
  /** Whole definitions are deleted, with the mentions of them. */
  | 'removal'
  | 'code';

/** What a parser of the language makes of a changed file. */
export interface FileAnalysis {
  path: string;
  part?: FilePart;
  /** Where changed statements start. Comments, layout and documentation are no change. */
  changedLines: number[];
  /** Where new code looks for a test run, or reaches into the test framework. */
  frameworkLines: number[];
  /** Assertions that the old version held and the new one does not. */
  lostAssertions: string[];
  /** Every old test in it is untouched, and so is all that they use. */
  onlyAdds: boolean;
  /** Its tests only gain rows, which the runner does not count as tests. */
  onlyAddsRows?: boolean;
  /** New code in it may alter how tests in other files end, say by acting at import. */
  affectsOtherFiles: boolean;
  /** If it is not known, it is `code`. */
  extent?: Extent;
  /** It is source, and has new or edited doctests. */
  addsExamples?: boolean;
  isPage?: boolean;
  /** It is source whose edits could stop it from loading. */
  mustLoad?: boolean;
  /** Importing it runs statements for their effect, as a script does. */
  isScript?: boolean;
}

/** A module, or a definition in it, by its last name. */
export interface Named {
  path: string;
  name: string;
}

export interface Move {
  from: Named;
  to: Named;
}

/** What comparing all the changed files together shows. */
export interface ChangeAnalysis {
  files: FileAnalysis[];
  /** What was moved or renamed. */
  moves: Move[];
  /** Old tests that still list every row of parameters that they did. */
  keptRows: Named[];
  /** Deleted tests that used removed code, and removed definitions, which may hold doctests. */
  ownTests: Named[];
  /** Dotted names that the source no longer offers. */
  vanished: string[];
  /** The names of methods and fields that were removed or renamed. */
  vanishedMembers: string[];
  /** Removed definitions that something may use without naming them, such as `__eq__`. */
  foundImplicitly: string[];
  /** Where code still uses a vanished name. */
  dangling: string[];
  /** Edits that alter no statement that stays, yet may alter what the program does. */
  sideEffects: string[];
  /** Where a changed file has syntax that the parser does not know, so that it was not compared. */
  unparsed: string[];
  /** Edits that run as a module loads, such as to a constant, so that coverage says nothing of them. */
  editsAtLoad: string[];
  /** Edits that look meant to change behaviour, each with its place. */
  signs: { strong: string[]; weak: string[] };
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

/** The items that `others` lacks, or has fewer of. */
export function unmatchedItems(items: string[], others: string[]): string[] {
  return unmatched(items, others).map((index) => items[index] ?? '');
}

/** The best that can be done with no parser. It cannot tell which lines are statements. */
export function analyzeAsText(
  { path, part, isTest, before, after }: FileRevision,
  patterns: { framework: RegExp; assertion: RegExp; isolatesFiles: boolean },
): FileAnalysis {
  const [old, current] = [linesOf(before), linesOf(after)];
  const added = isTest ? [] : unmatched(current, old);
  const removed = isTest ? unmatchedItems(old, current) : [];
  return {
    path,
    part,
    changedLines: [],
    frameworkLines: added
      .filter((index) => patterns.framework.test(current[index] ?? ''))
      .map((index) => index + 1),
    lostAssertions: removed.filter((line) => patterns.assertion.test(line)),
    onlyAdds: false,
    affectsOtherFiles: isTest && !patterns.isolatesFiles,
  };
}
