import { analyzeChange, type Tree } from '../../../../activities/gate/syntax/changes/analyze.js';
import type { ChangeAnalysis } from '../../../../rules/gate/analysis.js';

export type Files = Record<string, string>;

export function treeOf(files: Files): Tree {
  const paths = Object.keys(files);
  return {
    files: paths,
    read: async (path) => files[path] ?? null,
    mentioning: async (words) =>
      paths.filter((path) => words.some((word) => files[path]?.includes(word))),
  };
}

/** The analysis of these edits to a tree. Null deletes a file, and one named `test…` is a test. */
export function analyzed(
  base: Files,
  edits: Record<string, string | null>,
): Promise<ChangeAnalysis> {
  const kept = Object.entries({ ...base, ...edits }).flatMap(([path, text]) =>
    text === null ? [] : [[path, text]],
  );
  const revisions = Object.entries(edits).map(([path, after]) => {
    const isPage = path.endsWith('.md');
    return {
      path,
      isPage,
      isTest: isPage || path.startsWith('test') || path.endsWith('_test.go'),
      before: base[path] ?? null,
      after,
    };
  });
  return analyzeChange(
    revisions.filter(({ isPage }) => !isPage),
    revisions.filter(({ isPage }) => isPage),
    { base: treeOf(base), head: treeOf(Object.fromEntries(kept)) },
  );
}
