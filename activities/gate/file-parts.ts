// A file that holds both source and tests counts as two changed files, and the commits that mix the
// sides of a change splice it.
import type { FilePart } from '../../rules/gate/analysis.js';
import { beyond, type ClassifiedFile } from '../../rules/gate/change.js';
import type { Outcomes } from '../../rules/gate/outcomes.js';
import type { Project } from '../../schemas/project.js';
import { withTexts } from '../git/commits.js';
import { fileAt } from '../git/read.js';
import type { Range } from './dependencies/settings.js';
import { differingParts, spliced, textOfPart } from './syntax/inline-tests.js';
import { languageOf } from './syntax/languages.js';
import { type ParsedFile, parse } from './syntax/parse.js';

export type KindedFile = Omit<ClassifiedFile, 'analysis'>;

/** A file that the commit lacks is empty. */
async function parsedAt(
  project: Project,
  commit: string,
  path: string,
): Promise<ParsedFile | null> {
  return parse(path, (await fileAt(project, commit, path)) ?? '');
}

/** The parts of a changed file that differ, the source first. */
export async function partsOf(
  project: Project,
  { base, head }: Range,
  file: KindedFile,
): Promise<KindedFile[]> {
  const { path, kind, status } = file;
  if (kind !== 'source' || !languageOf(path)?.inlineTests) return [file];
  const [before, after] = [
    await parsedAt(project, base, path),
    await parsedAt(project, head, path),
  ];
  if (!before || !after) return [file];

  const differs = await differingParts(before, after);
  const source: KindedFile = { ...file, part: 'source' };
  const test: KindedFile = {
    ...file,
    part: 'test',
    kind: 'test',
    editedDoctests: differs.doctests,
  };
  if (!differs.test) return [source];
  return differs.source || status !== 'modified' ? [source, test] : [test];
}

export async function textIn(
  path: string,
  text: string | null,
  part?: FilePart,
): Promise<string | null> {
  const file = part && text !== null && (await parse(path, text));
  return file ? textOfPart(file, part) : text;
}

/** The old tests that an edited file has outside its tests, as when a macro makes them. Guard cannot restore them. */
export async function testsInSource(
  project: Project,
  base: { commit: string; run: Outcomes },
  files: ClassifiedFile[],
): Promise<string[]> {
  const found: string[] = [];
  for (const { path } of beyond(files, 'prose', 'source').filter(({ part }) => part)) {
    const text = await textIn(path, await fileAt(project, base.commit, path), 'test');
    const words = new Set(text?.split(/\P{ID_Continue}+/u));
    const isMarked = (id: string): boolean =>
      (languageOf(path)?.constructs.testName(id) ?? '')
        .split(/[.#]/)
        .some((name) => words.has(name));
    const own = base.run.tests.filter(({ file, runs }) => file === path && runs !== 'apart');
    found.push(...own.map(({ id }) => id).filter((id) => !isMarked(id)));
  }
  return found;
}

/** `onto`, with the tests that `other` has inside these files. */
export async function withTestsOf(
  project: Project,
  onto: string,
  other: string,
  files: KindedFile[],
): Promise<string> {
  const texts: Record<string, string> = {};
  for (const { path } of files) {
    const [own, theirs] = [
      await parsedAt(project, onto, path),
      await parsedAt(project, other, path),
    ];
    if (own && theirs) texts[path] = await spliced(own, theirs);
  }
  return files.length > 0 ? withTexts(project, onto, texts) : onto;
}
