import {
  analyzeAsText,
  type ChangeAnalysis,
  type FileAnalysis,
  type FileRevision,
  type Move,
} from '../../../../rules/gate/analysis.js';
import type { Language } from '../language.js';
import { LANGUAGES, languageOf } from '../languages.js';
import { type ParsedFile, parse } from '../parse.js';
import type { ResolveImport } from '../structure.js';
import { type Comparison, compare } from './compare.js';
import { editedDirectives } from './directives.js';
import { codeInPage, examplesNotIn } from './examples.js';
import { analyzeFiles, type ParsedRevision } from './files.js';
import { editsAtLoad, signsOfNewBehaviour } from './intent.js';
import { loadingAsBefore } from './loading.js';
import { lastName, type Module, moduleOf, prefixesOf } from './module.js';
import type { Defined } from './moves.js';
import { parseBothSides } from './parse-sides.js';
import { danglingReferences, removalIn, vanishedNames } from './removals.js';
import { droppedImports, type FindModule, movedRegistrations } from './side-effects.js';
import { altersSharedHelper, keepingRows } from './test-file.js';

/** The files of a commit. */
export interface Tree {
  files: string[];
  read(path: string): Promise<string | null>;
  /** The files that have any of these words. */
  mentioning(words: string[]): Promise<string[]>;
}

/** Parses files of one tree. An import that leads nowhere in it may still name a module of `earlier`. */
async function loader(languages: Language[], tree: Tree, earlier?: Tree) {
  const manifests = new Map<string, string>();
  for (const path of tree.files)
    if (languages.some(({ structure }) => structure.manifest?.test(path)))
      manifests.set(path, (await tree.read(path)) ?? '');
  const resolvers = new Map<Language, ResolveImport[]>();
  const load = (file: ParsedFile, isTest: boolean): Module => {
    const { language } = file;
    const all =
      resolvers.get(language) ??
      [tree, earlier ?? []]
        .flat()
        .map(({ files }) => language.structure.importResolver(files, manifests));
    resolvers.set(language, all);
    return moduleOf(
      file,
      isTest,
      (name, from) => all[0]?.(name, from) ?? all[1]?.(name, from) ?? null,
    );
  };

  async function mentioning(words: string[], except: string[] = []): Promise<Module[]> {
    const modules: Module[] = [];
    for (const path of words.length > 0 ? await tree.mentioning([...new Set(words)]) : []) {
      const isWanted = languages.some((one) => one === languageOf(path)) && !except.includes(path);
      const file = isWanted && (await parse(path, (await tree.read(path)) ?? ''));
      if (file) modules.push(load(file, false));
    }
    return modules;
  }

  const paths = new Map(
    tree.files.map((path) => [languageOf(path)?.structure.moduleOf(path), path]),
  );
  const found = new Map<string, Module | undefined>();
  const find: FindModule = async (id) => {
    const path = paths.get(id);
    if (path && !found.has(id)) {
      const file = await parse(path, (await tree.read(path)) ?? '');
      found.set(id, file ? load(file, false) : undefined);
    }
    return found.get(id);
  };
  return { load, mentioning, find };
}

/** Where a file imports a name from a new place, the unchanged modules on the old and the new way to it. */
async function passingOn(
  revisions: ParsedRevision[],
  find: FindModule,
  changed: string[],
): Promise<Module[]> {
  const pending = new Set(
    revisions.flatMap(({ old, now }) =>
      [...(old?.names.bindings ?? [])].flatMap(([name, was]) => {
        const is = now?.names.bindings.get(name) ?? was;
        return `${is}` === `${was}` ? [] : [...was, ...is];
      }),
    ),
  );
  const modules = new Set<Module>();
  for (const name of pending) {
    const module = await find(prefixesOf(name)[1] ?? '');
    if (module && !changed.includes(module.path)) modules.add(module);
    for (const next of module?.names.bindings.get(lastName(name)) ?? []) pending.add(next);
  }
  return [...modules];
}

function movesOf({ moves, before, after }: Comparison): Move[] {
  const named = ({ path, id }: Module) => ({ path, name: lastName(id) });
  const sameName = before.flatMap((old) =>
    after
      .filter(({ id, path }) => id === old.id && path !== old.path)
      .map((next) => [old, next] as const),
  );
  return [
    ...moves.pairs.map(([from, to]) => ({
      from: { path: from.module.path, name: from.name },
      to: { path: to.module.path, name: to.name },
    })),
    ...[...moves.modules, ...sameName].map(([from, to]) => ({ from: named(from), to: named(to) })),
  ];
}

/** A test file that is not code, such as a page of doctests. */
function analyzePage(
  revision: FileRevision,
  renames: Map<string, string>,
  removed: string[],
): FileAnalysis {
  const [before = '', after = ''] = [revision.before ?? '', revision.after ?? ''];
  const [old = [], now = []] = [before, after].map((text) =>
    LANGUAGES.flatMap(({ testing }) => testing.examples(text)),
  );
  const lost = examplesNotIn(old, now, renames);
  // To a language that has no such examples, they would look like any other code.
  const withExamples = LANGUAGES.filter(({ testing }) => testing.examples(before + after)[0]);
  const sameCode = (withExamples.length > 0 ? withExamples : LANGUAGES).every(
    (language) => codeInPage(before, language) === codeInPage(after, language),
  );
  const follows = sameCode && lost.length === 0 && old.length === now.length;
  const isSame = follows && old.every((example, index) => example === now[index]);
  const namesRemoved = (example: string) =>
    example.split(/\W+/).some((word) => removed.includes(word));
  const removes = sameCode && lost.length > 0 && lost.every(namesRemoved);
  const extent = isSame ? 'prose' : follows ? 'arrangement' : removes ? 'removal' : 'code';
  return {
    ...analyzeAsText(revision, { framework: /^$/, assertion: /^(?!)/, isolatesFiles: false }),
    lostAssertions: lost.map((example) => example.split('\n', 1)[0] ?? ''),
    isPage: revision.isPage,
    extent: revision.isPage ? extent : 'code',
  };
}

/**
 * Compares the old and new versions of all these files together. Code that does not parse gets no
 * analysis. `others` are the test files that are not code.
 */
export async function analyzeChange(
  code: FileRevision[],
  others: FileRevision[],
  trees: { base: Tree; head: Tree },
): Promise<ChangeAnalysis> {
  const languages = [...new Set(code.flatMap(({ path }) => languageOf(path) ?? []))];
  const base = await loader(languages, trees.base);
  const head = await loader(languages, trees.head, trees.base);
  const { parsed, unparsed } = await parseBothSides(code);
  const revisions = parsed.map(
    ({ revision, old, now }): ParsedRevision => ({
      ...revision,
      old: old && base.load({ ...old, part: revision.part }, revision.isTest),
      now: now && head.load({ ...now, part: revision.part }, revision.isTest),
    }),
  );

  const before = revisions.flatMap(({ old }) => old ?? []);
  const after = revisions.flatMap(({ now }) => now ?? []);
  const paths = code.map(({ path }) => path);
  const comparison = compare(before, after, await passingOn(revisions, base.find, paths));
  const removal = removalIn(comparison);
  const moves = movesOf(comparison);
  const renames = new Map(
    moves
      .filter(({ from, to }) => from.name !== to.name)
      .map(({ from, to }) => [from.name, to.name]),
  );
  const find = { base: base.find, head: head.find };
  const loading = await loadingAsBefore(comparison, find);
  const files = analyzeFiles(revisions, comparison, removal, renames, loading);

  // An edit to a test file reaches the files that import it.
  const rewritten = revisions.filter(
    ({ isTest, old }, at) => isTest && old && !files[at]?.onlyAdds,
  );
  const importers = await base.mentioning(rewritten.map(({ old }) => lastName(old?.id ?? '')));
  const imported = new Set(
    importers.flatMap(({ imports }) => imports.flatMap(({ target }) => target.split('.'))),
  );
  for (const revision of rewritten) {
    const analysis = files[revisions.indexOf(revision)];
    const { old } = revision;
    if (analysis && old && (imported.has(lastName(old.id)) || altersSharedHelper(comparison, old)))
      analysis.affectsOtherFiles = true;
  }

  const modules = trees.head.files.flatMap(
    (path) => languageOf(path)?.structure.moduleOf(path) ?? [],
  );
  const vanished = vanishedNames(comparison, new Set(modules.flatMap(prefixesOf)));
  const users = await head.mentioning([...vanished].map(lastName), paths);
  const { gone, fresh, pairs } = comparison.moves;
  const goesAlone = ({ module, owner }: Defined): boolean =>
    !module.isTest && !gone.some(({ node }) => node === owner?.node);
  const members = [...gone, ...pairs.map(([from]) => from)].filter(
    (one) => one.owner && goesAlone(one),
  );
  const removed = gone.filter(({ module }) => !module.isTest).map(({ name }) => name);

  return {
    files: [...files, ...others.map((revision) => analyzePage(revision, renames, removed))],
    moves,
    keptRows: keepingRows(comparison),
    ownTests: removal.ownTests,
    vanished: [...vanished],
    vanishedMembers: members
      .map(({ name }) => name)
      .filter((name) => !fresh.some((one) => one.name === name)),
    foundImplicitly: gone
      .filter(goesAlone)
      .filter(
        ({ module, node, kind, owner }) =>
          (owner || kind === 'function') && module.language.structure.isFoundImplicitly(node),
      )
      .map(({ id }) => id),
    dangling: danglingReferences([...after, ...users], vanished),
    sideEffects: [
      ...removal.unhooked,
      ...movedRegistrations(comparison),
      ...editedDirectives(comparison),
      ...(await droppedImports(comparison, find)),
    ],
    unparsed,
    editsAtLoad: editsAtLoad(comparison),
    signs: signsOfNewBehaviour(comparison),
  };
}
