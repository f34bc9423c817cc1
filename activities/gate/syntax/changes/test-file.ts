// What the edits to one test file mean for its old tests.
import { normalForm } from '../normal-form.js';
import { type Comparison, keyOf } from './compare.js';
import { directivesIn } from './directives.js';
import { asWritten, formOf, isSubsequence } from './forms.js';
import { lineage, type Module, type Statement } from './module.js';

function keyInFile(statement: Statement): string {
  const names = lineage(statement.parent).map(({ definition }) => definition?.name);
  return `${names} ${keyOf(statement, asWritten)}`;
}

/** The statements that this file did not have, wherever they came from. */
export function addedTo(before: Module | undefined, after: Module): Statement[] {
  const old = new Set(before?.statements.map(keyInFile));
  return after.statements.filter((statement) => !old.has(keyInFile(statement)));
}

/** Whether the old statements all stand, in order, beside new ones that they cannot see. */
export function onlyAdds(before: Module | undefined, after: Module): boolean {
  const { testing } = after.language;
  if (before && directivesIn(before, 'acts') !== directivesIn(after, 'acts')) return false;
  const imported = before?.imports ?? [];
  const code = before?.root.walk((node) => !imported.some(({ statement }) => statement === node));
  const leaves = (code ?? []).filter(({ tokens }) => tokens.length === 0).map(({ text }) => text);
  const words = new Set([...leaves, ...imported.map(({ name }) => name)]);

  const importsOf = (module?: Module): string[] =>
    (module?.imports ?? []).map(({ name, target }) => `${name} ${target}`);
  const [oldImports, imports] = [importsOf(before), importsOf(after)];
  const clashes = after.imports.some(
    ({ name, target }) =>
      !oldImports.includes(`${name} ${target}`) &&
      (words.has(name) || testing.isSeenByRunner(name)),
  );
  if (clashes || !oldImports.every((one) => imports.includes(one))) return false;

  const isCompared = ({ isImport, parent }: Statement): boolean => !isImport || parent !== null;
  const unmatched = (before?.statements ?? []).filter(isCompared).map(keyInFile).reverse();
  const fresh = new Set<Statement>();
  for (const statement of after.statements.filter(isCompared)) {
    if (lineage(statement).some((around) => fresh.has(around))) continue;
    if (keyInFile(statement) === unmatched.at(-1)) unmatched.pop();
    else if (testing.isIndependent(statement.node, words)) fresh.add(statement);
    else return false;
  }
  return unmatched.length === 0;
}

/** Whether the only edit is to add rows to tables. */
export function onlyAddsRows(before: Module, after: Module): boolean {
  const { language } = after;
  const [was, is] = [before, after].map(({ root }) => {
    const rows = new Set(language.testing.unreportedRows?.(root));
    const rest =
      rows.size > 0 && normalForm(root, language, (node) => (rows.has(node) ? '' : undefined));
    return { rest, rows: [...rows].map((row) => normalForm(row, language)) };
  });
  if (!was || !is || was.rest !== is.rest) return false;
  return is.rows.length > was.rows.length && isSubsequence(was.rows, is.rows);
}

/** Whether a file's helper is edited, which the other files of its package use without an import. */
export function altersSharedHelper({ units }: Comparison, old: Module): boolean {
  const { structure, testing } = old.language;
  const isHelper = (head?: Statement): boolean =>
    head?.module === old && !testing.isTestName(head.definition?.name ?? '');
  return structure.packageOf !== undefined && units.some(({ before }) => isHelper(before[0]));
}

/** The old tests that still list every row of parameters that they did, under whatever labels. */
export function keepingRows({ units, spelling }: Comparison): { path: string; name: string }[] {
  const rowsOf = ([head]: Statement[]): string[] => {
    if (!head?.definition?.body) return [];
    const { module, node } = head;
    const rows = module.language.testing.rowsOf?.(node) ?? [];
    return rows.map((row) => row.map((value) => formOf(value, module, spelling(module))).join(' '));
  };
  return units.flatMap(({ before, after }) => {
    const [old, now, [head]] = [rowsOf(before), new Set(rowsOf(after)), before];
    const isKept = head?.definition && old.length > 0 && old.every((row) => now.has(row));
    return isKept ? [{ path: head.module.path, name: head.definition?.name ?? '' }] : [];
  });
}

/** Equal for two versions of a file that differ only in comments, docstrings and layout. */
export function codeOf({ root, language }: Module): string {
  const { erasesInert, isComment = () => false } = language.structure;
  if (erasesInert) return normalForm(root, { ...language, isInert: isComment });
  return normalForm(root, language, (node) =>
    language.isInert(node) && !isComment(node) ? node.text.replace(/\s/g, '') : undefined,
  );
}
