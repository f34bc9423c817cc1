// Changes that no test can be expected to miss.
import { matcher } from '../../../rules/gate/paths.js';
import { callsIn, is, isLiteral } from '../reading/code.js';
import { normalForm } from '../syntax/normal-form.js';
import type { ParsedFile } from '../syntax/parse.js';
import type { SyntaxNode } from '../syntax/tree.js';

export const isHousekeeping = matcher(
  [
    '**/.*',
    '**/.*/**',
    '**/{changelog*,changes,news,newsfragments,release*notes,doc,docs,example,examples}/**',
    '**/{version,changelog,changes,history,news,authors,thanks,todo,license,notice,citation}{,.*}',
    '**/{Makefile,justfile,Dockerfile}',
    '**/*.{1,pot}',
  ],
  true,
);

/**
 * The normal form without what only people read, which is logging and the wording of errors, and
 * without the first values of `newFields`, which belong to the code that uses them.
 */
export function silentForm(file: ParsedFile, nodes: SyntaxNode[], newFields: Set<string>): string {
  const { names, isCheck, assignment, chain } = file.language.constructs;
  const isWording = (node: SyntaxNode): boolean =>
    node.children.some((part) => is(file, part, 'text') && /\s/.test(part.text)) &&
    node.ancestors().some((around) => is(file, around, 'raise'));
  const logs = (node: SyntaxNode): boolean =>
    isCheck(node) && names.logs.test(callsIn(file, node)[0]?.name ?? '');

  const startsField = ({ children }: SyntaxNode): boolean => {
    const { target, value } =
      (children.length === 1 && children[0] && assignment(children[0])) || {};
    if (!target || !value || !is(file, target, 'member')) return false;
    return newFields.has(chain(target).at(-1) ?? '') && isLiteral(file, value);
  };

  const substitute = (node: SyntaxNode): string | undefined =>
    logs(node) || startsField(node) ? '' : isWording(node) ? '""' : undefined;
  return nodes.map((node) => normalForm(node, file.language, substitute)).join('');
}
