// Doctests: examples in documentation that the runner executes.
import { unmatched, unmatchedItems } from '../../../../rules/gate/analysis.js';
import { definitions } from '../definitions.js';
import type { Language } from '../language.js';
import type { ParsedFile } from '../parse.js';

/** Each example that `others` lacks, even with the renames made in it. */
export function examplesNotIn(
  examples: string[],
  others: string[],
  renames: Map<string, string>,
): string[] {
  const rest = unmatchedItems(examples, others);
  const renamed = rest.map((text) => text.replace(/\w+/g, (word) => renames.get(word) ?? word));
  return unmatched(renamed, others).map((index) => rest[index] ?? '');
}

/** What a runner may execute in a page, apart from its examples: fenced and indented code, and directives. */
export function codeInPage(text: string, { testing }: Language): string {
  const blocks =
    text
      .replace(/\r\n?/g, '\n')
      .match(/^ *(```|~~~)[\s\S]*?^ *\1|^(\t| {2,}|\.\. |<!--).*(\n[\t ]+\S.*)*/gm) ?? [];
  const isListItem = (block: string): boolean => /^\s+([-*+]|\d+\.) /.test(block);
  return blocks
    .filter((block) => testing.examples(block).length === 0 && !isListItem(block))
    .join('\n');
}

/**
 * The old code with the new version's examples, so that they can be tried without the change. With
 * `stubs`, a new function that has examples is there too, and fails when it is called.
 */
export function withNewExamples(before: ParsedFile, after: ParsedFile, stubs: boolean): string {
  const { testing } = after.language;
  const { docstrings } = testing;
  if (!docstrings) return before.text;
  const documented = (file: ParsedFile) => [
    { key: '', name: '', isFunction: false, body: file.root },
    ...definitions(file).flatMap(({ qualifiedName, name, kind, body }) =>
      body ? { key: qualifiedName, name, isFunction: kind === 'function', body } : [],
    ),
  ];
  const old = documented(before);
  const edits: { start: number; end: number; text: string }[] = [];
  const { length } = before.text;

  for (const { key, name, isFunction, body } of documented(after)) {
    const text = docstrings.of(body)?.text ?? '';
    const examples = testing.examples(text);
    if (examples.length === 0) continue;
    // Overloads come before the function itself.
    const earlier = old.findLast((one) => one.key === key)?.body;
    const [docstring, first] = [earlier && docstrings.of(earlier), earlier?.children[0]];
    if (unmatched(examples, testing.examples(docstring?.text ?? '')).length === 0) continue;

    if (docstring) edits.push({ start: docstring.start, end: docstring.end, text });
    else if (first) {
      const margin = before.text.slice(before.text.lastIndexOf('\n', first.start) + 1, first.start);
      const separator = margin.trim() === '' ? `\n${margin.replace('\ufeff', '')}` : '; ';
      edits.push({ start: first.start, end: first.start, text: text + separator });
    } else if (stubs && isFunction)
      edits.push({ start: length, end: length, text: docstrings.stub(name, text) });
  }
  const unique = edits.filter(
    ({ start }, at) => start === length || edits.findIndex((one) => one.start === start) === at,
  );
  return unique
    .sort((a, b) => b.start - a.start)
    .reduce(
      (all, { start, end, text }) => all.slice(0, start) + text + all.slice(end),
      before.text,
    );
}
