// The examples in doc comments, which rustdoc compiles and runs apart from all other tests.
import { groupBy } from '../../../../rules/group-by.js';
import type { Edit } from '../edit.js';
import type { InlineTests, Parsed } from '../language.js';
import type { SyntaxNode } from '../tree.js';
import { conditionsOf, defines, firstToken, withoutGenerics } from './nodes.js';
import { type DocComment, docComments } from './text.js';

const FENCE = /^[ \t]*(```+|~~~+)(.*)\r?\n([\s\S]*?)^[ \t]*\1/gm;
const RUNS = /^(rust|no_run|should_panic|compile_fail|test_harness|edition\d+|E\d+|ignore-.*)?$/;
const STAND_IN = /cih_example_\d+_([\da-f]*)_\w*$/;

/** Each block that is compiled, with how it is to end. */
function blocksIn(comments: DocComment[]): { mode: string; code: string }[] {
  const text = comments.map(({ content }) => content).join('\n');
  return [...text.matchAll(FENCE)].flatMap(([, , info = '', code = '']) => {
    const words = info.trim().split(/[\s,]+/);
    const mode = words.filter((word) => /^(no_run|should_panic|compile_fail)$/.test(word)).join();
    return words.every((word) => RUNS.test(word)) ? { mode, code } : [];
  });
}

/** Each statement but imports, so that a block may gain one and lose nothing. */
export function examples(text: string): string[] {
  return blocksIn(docComments(text)).flatMap(({ mode, code }) =>
    code
      .replace(/^\s*(#( |$)|\/\/.*)/gm, '')
      .split(/;[ \t]*(?:\/\/.*)?\r?$/m)
      .map((statement) => statement.replace(/\s+/g, ' ').trim())
      .filter((statement) => statement && !/^(use|extern crate) /.test(statement))
      .map((statement) => `${statement}\n${mode}`),
  );
}

interface Documentation {
  /** As rustdoc names the item, from the top of its file. */
  name: string;
  conditions: string;
  comments: DocComment[];
}

function nameOf(node: SyntaxNode): string[] {
  if (node.type === 'impl_item') return [withoutGenerics(node.field('type')?.text ?? '')];
  return node.type === 'mod_item' || defines(node) ? [node.field('name')?.text ?? ''] : [];
}

/** Those that have examples, by name. A macro's text is left to the macro. */
function documentationIn({ root, text }: Parsed): Map<string, Documentation[]> {
  const nodes = /```|~~~/.test(text) ? root.walk() : [];
  const items = nodes.filter((node) => nameOf(node).length > 0);
  const holding = (all: SyntaxNode[], { start }: DocComment) =>
    all.findLast((node) => firstToken(node).start < start && start < node.end);
  const macros = nodes.filter(({ type }) => /^macro_(invocation|definition)$/.test(type));
  const ownerOf = (comment: DocComment): SyntaxNode =>
    (comment.isInner
      ? holding(items, comment)
      : items.find((item) => firstToken(item).start >= comment.end)) ?? root;

  const comments = nodes.length > 0 ? docComments(text).filter((one) => !holding(macros, one)) : [];
  const all = [...groupBy(comments, ownerOf)]
    .filter(([, own]) => blocksIn(own).length > 0)
    .map(([owner, own]) => {
      const lineage = [...owner.ancestors().reverse(), owner];
      const conditions = lineage.map(conditionsOf).join('');
      return { name: lineage.flatMap(nameOf).join('::'), conditions, comments: own };
    });
  return groupBy(all, ({ name }) => name);
}

/** An item that only rustdoc sees, so the examples run whether or not their own item exists. */
function standIn({ name, conditions, comments }: Documentation, index: number): string {
  const lines = comments.flatMap(({ content }) => content.split(/\r?\n/));
  const label = [index, Buffer.from(name).toString('hex'), /\w*$/.exec(name)?.[0]].join('_');
  const docs = lines.map((line) => `///${line}\n`).join('');
  return `\n${docs}#[cfg(doctest)] ${conditions}mod cih_example_${label} {}\n`;
}

/** The item that a doctest belongs to, from rustdoc's name for it. */
export function documentedItem(name: string): string {
  const decoded = name.replace(STAND_IN, (_, hex: string) => Buffer.from(hex, 'hex').toString());
  return withoutGenerics(decoded).replace(/::$/, '');
}

export const withDoctestsOf: InlineTests['withDoctestsOf'] = (source, other) => {
  const [own, wanted] = [documentationIn(source), documentationIn(other)];
  const codeOf = (all: Documentation[] = []): string =>
    JSON.stringify(all.flatMap(({ comments }) => blocksIn(comments))).replace(/\s|\\[rn]/g, '');
  const names = [...new Set([...own.keys(), ...wanted.keys()])].filter(
    (name) => codeOf(own.get(name)) !== codeOf(wanted.get(name)),
  );

  // The comments stay, since a lint may ask for them.
  const disarmed = names
    .flatMap((name) => own.get(name) ?? [])
    .flatMap(({ comments }) => comments)
    .map(({ start, end }): Edit => {
      const last = source.text[start + 1] === '*' ? end - 2 : end;
      const text = source.text.slice(start + 3, last).replace(/.+/g, ' .');
      return { start: start + 3, end: last, text };
    });
  const text = names.flatMap((name) => wanted.get(name) ?? []).map(standIn);
  const { length } = source.text;
  return {
    edits: [...disarmed, { start: length, end: length, text: text.join('') }],
    items: names.map((name) => name.split('::').at(-1) ?? ''),
  };
};
