// A page or a file of data is part of the program if the source opens it.
import { posix } from 'node:path';
import type { FileAnalysis } from '../../../../rules/gate/analysis.js';
import { parse } from '../parse.js';
import type { Tree } from './analyze.js';

type Paths = { path: string }[];

/** The file names that end a string of the code, each with the line of its statement. */
async function namedIn(path: string, text: string): Promise<{ name: string; line: number }[]> {
  const file = await parse(path, text);
  if (!file) {
    const quoted = [...text.matchAll(/[^\s"'`/\\]+(?=["'`])/g)];
    return quoted.map(([name]) => ({ name, line: 0 }));
  }
  const { constructs, structure, isInert } = file.language;
  return file.root
    .walk((node) => !isInert(node))
    .filter(({ type }) => constructs.types.text.includes(type))
    .map((node) => {
      const statement = node
        .ancestors()
        .find(({ parent }) => parent === file.root || (parent && structure.isBlock(parent)));
      return { name: node.text.split(/[/\\]/).at(-1) ?? '', line: statement?.line ?? node.line };
    });
}

/** Where the source names an edited page, or names a moved file in a statement that is as it was. */
export async function readersOf(
  { pages, moved }: { pages: Paths; moved: Paths },
  head: Tree,
  isSource: (path: string) => boolean,
  analyses: FileAnalysis[],
): Promise<string[]> {
  const namesOf = (all: Paths) => new Set(all.map(({ path }) => posix.basename(path)));
  const [edited, gone] = [namesOf(pages), namesOf(moved)];
  const found: string[] = [];
  for (const path of (await head.mentioning([...edited, ...gone])).filter(isSource)) {
    const changed = analyses.find((one) => one.path === path)?.changedLines ?? [];
    for (const { name, line } of await namedIn(path, (await head.read(path)) ?? '')) {
      const place = line ? `${path}:${line}` : path;
      if (edited.has(name)) found.push(`${place} may read ${name}, which is edited`);
      else if (gone.has(name) && !changed.includes(line))
        found.push(`${place} may read ${name}, which is moved`);
    }
  }
  return [...new Set(found)];
}
