// Tests and their groups, which are calls with a title and a function.
import { ANY_TEXT, titleName } from '../../../../rules/gate/title-names.js';
import type { Defined } from '../language.js';
import type { SyntaxNode } from '../tree.js';
import { cached, call, chain, expressionOf, inner, isFunction, textOf } from './nodes.js';

const GROUP = /^([fx]?describe|x?context|suite|test\.(describe|suite))(\.|$)/;
const TEST = /^([fx]?it|x?test|specify)(\.|$)/;
const NOT_A_TEST = /\.(before\w*|after\w*|extend|use|step|macro|mock)\b/;
const PLACEHOLDER = /%[sdifjopO#$]|\$[\w#]+(\.\w+)*/g;

function titleOf(wrapped: SyntaxNode): string {
  const node = inner(wrapped);
  const text = textOf(node);
  if (text !== undefined) return text.replaceAll('\\\\', '\\');
  if (node.field('operator')?.type === '+') return node.children.map(titleOf).join('');
  if (node.type !== 'template_string') return ANY_TEXT;
  return node.children
    .map(({ type, text }) => (type === 'string_fragment' ? text : ANY_TEXT))
    .join('');
}

/** The test or the group that a statement declares. */
export const testIn = cached((statement): (Defined & { title: SyntaxNode }) | null => {
  const { callee, args: [title, ...rest] = [] } = call(expressionOf(statement) ?? statement) ?? {};
  if (!callee || !title || isFunction(title) || statement.type !== 'expression_statement')
    return null;
  const name = chain(callee).join('.');
  const kind = GROUP.test(name) ? 'class' : TEST.test(name) ? 'function' : null;
  const body = rest.map(inner).find(isFunction)?.field('body');
  if (!kind || NOT_A_TEST.test(name) || (!body && textOf(title) === undefined)) return null;

  const hasRows = /\.(each|for)\b/.test(name);
  const text = hasRows ? titleOf(title).replace(PLACEHOLDER, ANY_TEXT) : titleOf(title);
  return {
    kind,
    name: titleName(text.replace(new RegExp(`${ANY_TEXT}+`, 'g'), ANY_TEXT)),
    body,
    title,
  };
});

export function isTitleOfTest(node: SyntaxNode): boolean {
  const statement = node.parent?.parent?.parent;
  return statement ? testIn(statement)?.title === node : false;
}
