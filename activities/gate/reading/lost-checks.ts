// What a change that claims to keep behaviour has dropped. Tests rarely pass the input that shows it.
import { type Definition, definitions } from '../syntax/definitions.js';
import type { ParsedFile } from '../syntax/parse.js';
import type { SyntaxNode } from '../syntax/tree.js';
import { is, lastNameOf, namesIn, partsOf, quoted, wordsIn } from './code.js';
import type { ChangedCode, Finding } from './findings.js';

/** Those that lose a name or a value, unless another takes their place. */
function lostDecorators(file: ParsedFile, old: Definition, now: Definition): SyntaxNode[] {
  const [had = [], has = []] = [old, now].map(({ node }) =>
    node.children.filter((child) => is(file, child, 'decorator')),
  );
  const nameOf = (node: SyntaxNode): string => lastNameOf(file, node);
  const wordsOf = (node: SyntaxNode): unknown[] => wordsIn(file, node);
  if (has.some((node) => !had.map(nameOf).includes(nameOf(node)))) return [];
  return had
    .filter((node) => !file.language.constructs.names.transparent?.test(nameOf(node)))
    .filter((node) => {
      const own = wordsOf(node).slice(file.language.constructs.chain(node).length - 1);
      return own.some((word) => !has.flatMap(wordsOf).includes(word));
    });
}

/** Decorators, the errors that a public function raises, and the use of a parameter. */
export function lostChecks(source: ChangedCode[]): Finding[] {
  const current = source.flatMap(({ after }) => (after ? definitions(after) : []));

  return source.flatMap(({ before, after: file }) => {
    if (!before || !file) return [];
    const { isPublic, parameters } = file.language.constructs;
    const raisesIn = (node: SyntaxNode): SyntaxNode[] =>
      partsOf(file, node).filter((part) => is(file, part, 'raise'));
    const [olds, news] = [definitions(before), definitions(file)];

    return olds.flatMap((old) => {
      const namesakes = (all: Definition[]): Definition[] =>
        all.filter(({ qualifiedName }) => qualifiedName === old.qualifiedName);
      const [now, another] = namesakes(news);
      if (
        !now?.body ||
        !old.body ||
        another ||
        namesakes(olds)[1] ||
        now.node.text === old.node.text
      )
        return [];
      const lost = lostDecorators(file, old, now).map((node) => `has lost ${quoted(node)}`);

      if (now.kind !== 'class') {
        const [was, used] = [namesIn(file, old.body), namesIn(file, now.body)];
        // The check may have moved to a function that is now called, or to the callers of a private one.
        const helpers = current.filter(({ name }) => used.includes(name) && !was.includes(name));
        const kept = [now, ...helpers].flatMap(({ node }) => raisesIn(node));
        const errorOf = (raise: SyntaxNode): string => lastNameOf(file, raise.children[0] ?? raise);
        for (const raise of isPublic(before.root, before.path, now.qualifiedName)
          ? raisesIn(old.body)
          : [])
          if (raise.children[0] && !kept.map(errorOf).includes(errorOf(raise)))
            lost.push(`has lost ${quoted(raise)}`);
        for (const { name } of parameters(now.node) ?? [])
          if (was.includes(name) && !used.includes(name)) lost.push(`no longer reads \`${name}\``);
      }
      return lost.map((why) => ({ file, node: now.node, why: `${now.qualifiedName} ${why}` }));
    });
  });
}
