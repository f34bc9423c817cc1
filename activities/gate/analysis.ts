// Reads a change from git for the syntax work, and writes back what that makes.
import { posix } from 'node:path';
import {
  analyzeAsText,
  type ChangeAnalysis,
  type FileAnalysis,
  type FileRevision,
} from '../../rules/gate/analysis.js';
import { type ClassifiedFile, pathsOf } from '../../rules/gate/change.js';
import { fileClassifier, isDocsIn, type Layout } from '../../rules/gate/classify.js';
import { isDependencies, matcher } from '../../rules/gate/paths.js';
import type { Project } from '../../schemas/project.js';
import { withTexts } from '../git/commits.js';
import { filesMatching } from '../git/grep.js';
import { changesBetween, fileAt, losslessly } from '../git/read.js';
import type { Range } from './dependencies/settings.js';
import { type KindedFile, textIn } from './file-parts.js';
import type { CombinedSuite } from './suites/combined.js';
import { analyzeChange, type Tree } from './syntax/changes/analyze.js';
import { withNewExamples } from './syntax/changes/examples.js';
import { readersOf } from './syntax/changes/named-files.js';
import { languageOf } from './syntax/languages.js';
import { parse } from './syntax/parse.js';

/** The files that keep their name and contents in another folder, under both their paths. */
async function movedWhole(project: Project, { base, head }: Range): Promise<Set<string>> {
  const keyed = (await changesBetween(project, base, head))
    .filter(({ status }) => status !== 'modified')
    .map(({ path, status, before, after }) => {
      const key = `${status === 'added' ? after : before} ${posix.basename(path)}`;
      return { path, own: `${status === 'added'} ${key}`, other: `${status !== 'added'} ${key}` };
    });
  const present = new Set(keyed.map(({ own }) => own));
  return new Set(keyed.filter(({ other }) => present.has(other)).map(({ path }) => path));
}

function unedited(path: string): FileAnalysis {
  const lists = { changedLines: [], frameworkLines: [], lostAssertions: [] };
  return { path, ...lists, onlyAdds: false, affectsOtherFiles: false, extent: 'arrangement' };
}

export async function analyze(
  { project, conventions }: CombinedSuite,
  { base, head }: Range,
  files: KindedFile[],
  layout: Layout,
): Promise<ChangeAnalysis> {
  const isCode = matcher(conventions.code);
  const withTests = new Set(layout.collected.filter(isCode).map(posix.dirname));
  const moved = await movedWhole(project, { base, head });
  const revisions: FileRevision[] = [];
  const data: FileAnalysis[] = [];

  for (const { path, kind, part, status } of files) {
    if (kind === 'settings' || kind === 'docs') continue;
    if (kind !== 'test' && !isCode(path)) {
      if (moved.has(path)) data.push(unedited(path));
      continue;
    }
    const [before, after] = await Promise.all([
      status === 'added' ? null : fileAt(project, base, path, losslessly),
      status === 'deleted' ? null : fileAt(project, head, path, losslessly),
    ]);
    const texts = {
      before: await textIn(path, before, part),
      after: await textIn(path, after, part),
    };
    // Where code is marked as being for tests, no other asserts on their behalf.
    const besideTests = !part && withTests.has(posix.dirname(path));
    const isPage = !isCode(path) && isDocsIn(layout.subfolder, path);
    revisions.push({ path, part, isTest: kind !== 'source', besideTests, isPage, ...texts });
  }

  const treeAt = (commit: string, paths: string[]): Tree => ({
    files: paths,
    read: (path) => fileAt(project, commit, path),
    mentioning: (words) => filesMatching(project, commit, words, 'words'),
  });
  const trees = { base: treeAt(base, layout.baseFiles), head: treeAt(head, layout.headFiles) };
  const code = revisions.filter(({ path }) => isCode(path));
  const analysis = await analyzeChange(
    code,
    revisions.filter(({ path }) => !isCode(path)),
    trees,
  );

  // Source that does not parse gets no analysis, so that it counts as untested.
  const parsed = new Set(analysis.files.map(({ path }) => path));
  const asText = code
    .filter(({ path, isTest }) => !parsed.has(path) && (isTest || !languageOf(path)))
    .map((revision) => analyzeAsText(revision, conventions));

  const kindOf = fileClassifier(layout);
  const isReader = (path: string): boolean =>
    isCode(path) && kindOf(path) === 'source' && !isDependencies(path);
  const pages = files.filter(({ path }) => !isCode(path) && isDocsIn(layout.subfolder, path));
  const read = await readersOf({ pages, moved: data }, trees.head, isReader, analysis.files);
  return {
    ...analysis,
    files: [...analysis.files, ...asText, ...data],
    sideEffects: [...analysis.sideEffects, ...read],
  };
}

/** `red` with the doctests that the change adds to the source. */
export async function withNewDoctests(
  project: Project,
  red: string,
  { base, head, files }: Range & { files: ClassifiedFile[] },
): Promise<string> {
  // A stand-in for a new function could let another new test pass without the change.
  const stubs = pathsOf(files, 'test', 'helper').length === 0;
  const texts: Record<string, string> = {};
  for (const { path, status } of files.filter(
    ({ part, analysis }) => analysis?.addsExamples && !part,
  )) {
    if (status === 'added' && !stubs) continue;
    const before = await parse(path, (await fileAt(project, base, path)) ?? '');
    const after = await parse(path, (await fileAt(project, head, path)) ?? '');
    // A file in another encoding would not be written back as it was.
    if (before && after && !before.text.includes('\ufffd'))
      texts[path] = withNewExamples(before, after, stubs);
  }
  return withTexts(project, red, texts);
}
