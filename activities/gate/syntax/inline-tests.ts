// For a language that keeps tests inside its files of source: takes the two apart, and joins the
// source of one version with the tests of another.
import type { FilePart } from '../../../rules/gate/analysis.js';
import { type Edit, edited } from './edit.js';
import { normalForm } from './normal-form.js';
import { type ParsedFile, parse } from './parse.js';
import type { SyntaxNode } from './tree.js';

/** The file itself, or the body of a module or a class in it. */
interface Scope {
  /** The same for its other version. */
  key: string;
  body: SyntaxNode;
  tests: SyntaxNode[];
}

function scopesOf({ root, language }: ParsedFile): Scope[] {
  const isTest = (node: SyntaxNode): boolean => language.inlineTests?.isTest(node) ?? false;
  const under = (body: SyntaxNode, key: string): Scope[] => [
    { key, body, tests: body.children.filter(isTest) },
    ...body.children.flatMap((node) => {
      const defined = isTest(node) ? null : language.defines(node);
      const isScope = defined?.kind === 'class' && defined.body;
      return isScope ? under(isScope, `${key} ${node.type} ${defined.name}`) : [];
    }),
  ];
  return under(root, '');
}

export function testsIn(file: ParsedFile): SyntaxNode[] {
  const tests = file.language.inlineTests ? scopesOf(file).flatMap(({ tests }) => tests) : [];
  return tests.sort((a, b) => a.start - b.start);
}

const blank = (text: string): string => text.replace(/[^\r\n]/g, ' ');
const linesIn = (text: string): number => text.split('\n').length;

/** With the comments just above it, which may be its documentation. */
function rangeOf({ start, end }: SyntaxNode, text: string): { start: number; end: number } {
  let from = start;
  for (let at = text.lastIndexOf('\n', start - 1); at > 0; ) {
    const above = text.lastIndexOf('\n', at - 1);
    if (text.slice(at, from).trim() || !/^\s*\/\/(?!!)/.test(text.slice(above + 1, at))) break;
    [from, at] = [above + 1, above];
  }
  return { start: from, end };
}

/** One part of a file, with spaces in the place of the other. */
export function textOfPart(file: ParsedFile, part: FilePart): string {
  const { text } = file;
  const tests = testsIn(file);
  const copying = (from: string, { start, end }: { start: number; end: number }): Edit => ({
    start,
    end,
    text: from.slice(start, end),
  });
  const [ranges, spaces] = [tests.map((test) => rangeOf(test, text)), blank(text)];
  if (part === 'source')
    return edited(
      text,
      ranges.map((range) => copying(spaces, range)),
    );

  // A test keeps the headers and the closing brackets around it.
  const bodies = new Set(tests.flatMap((test) => test.ancestors().slice(0, -1)));
  const frames = [...bodies].flatMap(({ parent, role, start, end }) =>
    parent && role === 'body'
      ? [
          { start: parent.start, end: start + 1 },
          { start: end - 1, end },
        ]
      : [],
  );
  return edited(
    spaces,
    [...ranges, ...frames].map((range) => copying(text, range)),
  );
}

/** The tree has only that part. The text is still the whole file's, for edits to be made in. */
export async function partOf(file: ParsedFile, part: FilePart): Promise<ParsedFile> {
  if (!file.language.inlineTests || (part === 'source' && testsIn(file).length === 0)) return file;
  return { ...((await parse(file.path, textOfPart(file, part))) ?? file), text: file.text };
}

async function doctestEdits(source: ParsedFile, other: ParsedFile) {
  const [own, theirs] = await Promise.all(
    [source, other].map(
      async (file) => (await parse(file.path, textOfPart(file, 'source'))) ?? file,
    ),
  );
  const found = own && theirs && source.language.inlineTests?.withDoctestsOf(own, theirs);
  return found ?? { edits: [], items: [] };
}

/** Which parts differ between two versions, and the items whose doctests do. */
export async function differingParts(before: ParsedFile, after: ParsedFile) {
  const [was, is] = [before, after].map((file) => {
    const text = file.text;
    const own = new Set(testsIn(file));
    const ranges = [...own].map((test) => rangeOf(test, text));
    const source = edited(
      text,
      ranges.map((range) => ({ ...range, text: '' })),
    );
    const tests = scopesOf(file).flatMap(({ key, tests }) =>
      tests.map((test) => key + text.slice(rangeOf(test, text).start, test.end)),
    );
    // Spaces count only in code, so that those around a new test are no change of the source.
    const form = normalForm(file.root, file.language, (node) => (own.has(node) ? '' : undefined));
    return { source: form + source.replace(/\s/g, ''), tests: tests.join() };
  });
  const { items } = await doctestEdits(before, after);
  return {
    source: was?.source !== is?.source,
    test: was?.tests !== is?.tests || items.length > 0,
    doctests: items,
  };
}

/** The text of `source` with the tests of `other`. Its lines keep their numbers wherever they can. */
export async function spliced(source: ParsedFile, other: ParsedFile): Promise<string> {
  const { text, language } = source;
  const table = language.inlineTests;
  const nameOf = (node: SyntaxNode): string => language.defines(node)?.name ?? node.text;
  const textOf = (node: SyntaxNode): string =>
    other.text.slice(rangeOf(node, other.text).start, node.end);
  const inserting = (at: number, added: string): Edit => ({ start: at, end: at, text: added });

  const theirs = scopesOf(other);
  const edits: Edit[] = [];
  for (const { key, body, tests } of scopesOf(source)) {
    const at = theirs.findIndex((scope) => scope.key === key);
    const wanted = new Set(at < 0 ? [] : theirs.splice(at, 1)[0]?.tests);
    const isTop = key === '';

    for (const own of tests) {
      const range = rangeOf(own, text);
      const room = linesIn(text.slice(range.start, range.end));
      const next = [...wanted].find(
        (one) =>
          nameOf(one) === nameOf(own) &&
          (linesIn(textOf(one)) <= room || !isTop || table?.precedesItsUsers(one)),
      );
      const replacement = next ? textOf(next) : '';
      const padding = '\n'.repeat(Math.max(0, room - linesIn(replacement)));
      edits.push({ ...range, text: replacement + padding });
      if (next) wanted.delete(next);
    }

    const first = body.children.find((node) => !table?.isPreamble(node));
    for (const one of wanted) {
      if (first && table?.precedesItsUsers(one))
        edits.unshift(inserting(rangeOf(first, text).start, `${textOf(one)} `));
      else edits.push(inserting(isTop ? text.length : body.end - 1, `\n${textOf(one)}\n`));
    }
  }
  return edited(text, [...edits, ...(await doctestEdits(source, other)).edits]);
}
