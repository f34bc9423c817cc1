// Sums up a comparison for each file.
import type { Extent, FileAnalysis, FileRevision } from '../../../../rules/gate/analysis.js';
import { type Comparison, edited, type Unit } from './compare.js';
import { directivesIn } from './directives.js';
import { examplesNotIn } from './examples.js';
import { lostAssertions } from './lost-assertions.js';
import type { Module, Statement } from './module.js';
import type { Removal } from './removals.js';
import { addedTo, codeOf, onlyAdds, onlyAddsRows } from './test-file.js';

export interface ParsedRevision extends FileRevision {
  old?: Module;
  now?: Module;
}

/** The new version of the statement that holds a function with no name, if this one was in such. */
function callbackOf({ function: host, module }: Statement, unit: Unit): Statement | undefined {
  if (!host || module.language.defines(host.node)?.body) return undefined;
  const kept = (all: Statement[], others: Statement[]) =>
    all.filter((one) => !others.includes(one));
  return kept(unit.after, unit.added)[kept(unit.before, unit.deleted).indexOf(host)];
}

/** A deleted statement cannot run, so the first statement of its function stands for it. */
function changedIn(unit: Unit): { module: Module; line: number; statement?: Statement }[] {
  const [deleted, added] = edited(unit);
  const changed = added.map((statement) => ({ ...statement, statement }));
  const lost = deleted.find((one) => one.function && !deleted.includes(one.function));
  const head =
    (lost && callbackOf(lost, unit)) ?? unit.after.findLast(({ definition }) => definition?.body);
  if (!head || added.some((one) => one.function) || !deleted.some((one) => one.function))
    return changed;
  const under = head.module.statements.filter(({ parent }) => parent === head);
  const first = under.find(({ label }) => label === lost?.label) ?? under[0];
  const line = first?.line ?? head.definition?.body?.children.at(-1)?.line ?? head.line;
  return [...changed, { module: head.module, line }];
}

export function analyzeFiles(
  revisions: ParsedRevision[],
  comparison: Comparison,
  removal: Removal,
  renames: Map<string, string>,
  loading: Set<Module>,
): FileAnalysis[] {
  const { units, newImports, guessed } = comparison;
  const changed = [
    ...units.flatMap(changedIn),
    ...[...newImports, ...guessed].map((one) => ({ ...one, statement: one })),
  ];
  const asserting = new Set(
    revisions.filter((one) => one.isTest || one.besideTests).map(({ old }) => old),
  );
  const lost = lostAssertions(comparison, (module) => asserting.has(module));
  const examplesOf = (module?: Module): string[] =>
    module?.language.testing.examples(module.text) ?? [];
  const [oldExamples, newExamples] = [
    comparison.before.flatMap(examplesOf),
    comparison.after.flatMap(examplesOf),
  ];
  const oldNames = new Map([...renames].map(([from, to]) => [to, from]));

  function extentOf({ old, now }: ParsedRevision): Extent {
    const isHere = ({ module }: Statement): boolean => module === old || module === now;
    const own = units.filter(({ added, deleted }) => added.some(isHere) || deleted.some(isHere));
    if (newImports.some(isHere) || own.some((unit) => !removal.units.has(unit))) return 'code';
    if (own.length > 0) return 'removal';
    const read = (module: Module): string =>
      codeOf(module) + directivesIn(module, 'checks') + directivesIn(module, 'acts');
    return old && now && read(old) === read(now) ? 'prose' : 'arrangement';
  }

  return revisions.map((revision) => {
    const { path, isTest, old, now } = revision;
    const here = isTest ? [] : changed.filter(({ module }) => module === now);
    const nodes = here.flatMap(({ statement }) => statement?.node ?? []);
    const { structure, testing } = (now ?? (old as Module)).language;
    const detecting = now ? testing.detectingTests(old?.root ?? null, now.root, nodes) : [];
    const added = now ? addedTo(old, now).map(({ node }) => node) : [];
    const lines = (all: number[]): number[] => [...new Set(all)].sort((a, b) => a - b);
    const lostHere = [
      ...lost
        .filter(({ module }) => module === old)
        .map(({ node }) => node.text.replace(/\s*\n\s*\./g, '.')),
      ...(isTest ? [] : examplesNotIn(examplesOf(old), newExamples, renames)),
    ];
    const extent = extentOf(revision);
    const loads = extent === 'prose' || (extent !== 'code' && now && loading.has(now));

    return {
      path,
      part: revision.part,
      changedLines: lines(here.map(({ line }) => line)),
      frameworkLines: lines(detecting.map(structure.lineOf)),
      lostAssertions: lostHere.map(
        (text) =>
          text
            .replace(/\([\r\n]\s*/, '(')
            .split(/[\r\n]/, 1)[0]
            ?.trim() ?? '',
      ),
      onlyAdds: isTest && now !== undefined && onlyAdds(old, now),
      onlyAddsRows: isTest && old && now && onlyAddsRows(old, now),
      affectsOtherFiles: now !== undefined && testing.reachOtherFiles(now.root, added, isTest),
      addsExamples: !isTest && examplesNotIn(examplesOf(now), oldExamples, oldNames).length > 0,
      extent,
      isScript: now?.statements.some(
        (one) => !one.function && !one.definition && structure.hasEffect?.(one.node),
      ),
      mustLoad: !isTest && !loads && Boolean(now?.root.children.length),
    };
  });
}
