// A package's tests compile together, so one that uses a name of the other side would fail them all.
import { writeFile } from 'node:fs/promises';
import { join, relative, resolve } from 'node:path';
import { sourceIn } from '../../probes/source.js';
import { replacing } from '../../syntax/edit.js';
import { importedBy } from '../../syntax/go/imports.js';
import { localsIn } from '../../syntax/go/names.js';
import { declarationsOf, defines } from '../../syntax/go/nodes.js';
import type { ParsedFile } from '../../syntax/parse.js';
import { rewritten } from '../../syntax/rewrite.js';
import type { SyntaxNode } from '../../syntax/tree.js';
import type { TestCheckout } from '../runner.js';

const ERROR = /^(?:vet: )?(\S.*?\.go):(\d+):.*(\n\t.*)*/gm;

/** What was taken out of a test file, and why. */
export interface Dropped {
  path: string;
  names: string[];
  message: string;
}

/** The compiler will name those that use a method, since only it knows their types. */
function usersOf(dropped: SyntaxNode, declarations: SyntaxNode[]): SyntaxNode[] {
  const { name: defined, receiver } = defines(dropped) ?? {};
  const imported = dropped.all('import_spec').flatMap(importedBy)[0]?.name;
  const name = receiver ? undefined : (defined ?? imported);
  const isUse = (node: SyntaxNode): boolean => node.text === name && !localsIn(node.root).has(node);
  return declarations
    .filter(({ root, text }) => name && text.includes(name) && (!imported || root === dropped.root))
    .filter((one) => one.all('identifier', 'type_identifier', 'package_identifier').some(isUse));
}

/**
 * Takes the declarations that the errors point into out of the test files, with all that use them.
 * Takes nothing if the source is at fault, or something that every test depends on.
 */
export async function dropUncompiled(
  report: string,
  testFiles: string[],
  checkout: TestCheckout,
): Promise<Dropped[]> {
  const errors = [...report.matchAll(ERROR)].map(([text, path = '', line]) => ({
    text,
    path: relative(checkout.root, resolve(checkout.cwd, path)),
    line: Number(line),
  }));
  if (errors.length === 0 || errors.some(({ path }) => !path.endsWith('_test.go'))) return [];

  const files: ParsedFile[] = [];
  for (const path of testFiles) {
    const file = await sourceIn(checkout.root, path);
    if (!file) return [];
    files.push(file);
  }
  const declarations = files.flatMap(({ root }) => declarationsOf(root));
  const dropped = new Set(
    files.flatMap(({ path, root }) =>
      declarationsOf(root).filter(({ line, endLine }) =>
        errors.some((error) => error.path === path && line <= error.line && error.line <= endLine),
      ),
    ),
  );
  for (const node of dropped) for (const user of usersOf(node, declarations)) dropped.add(user);
  const namesOf = (nodes: Iterable<SyntaxNode>): string[] =>
    [...nodes].flatMap((node) => defines(node)?.name ?? []);
  if (namesOf(dropped).some((name) => name === 'TestMain' || name === 'init')) return [];

  const result: Dropped[] = [];
  for (const file of files) {
    const { path, root } = file;
    const own = [...dropped].filter((node) => node.root === root);
    if (own.length === 0) continue;
    const edits = own.map((node) => replacing(node, '\n'.repeat(node.endLine - node.line)));
    await writeFile(join(checkout.root, path), rewritten(file, edits));
    checkout.edited = [...(checkout.edited ?? []), path];

    const ownFirst = errors.toSorted((a, b) => Number(b.path === path) - Number(a.path === path));
    result.push({
      path,
      names: namesOf(own),
      message: ownFirst.map(({ text }) => text).join('\n'),
    });
  }
  return result;
}
