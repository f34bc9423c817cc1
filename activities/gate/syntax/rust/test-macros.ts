// Macros that expand to tests alone. They need no `#[cfg(test)]`, since each test has its own mark.
import type { SyntaxNode } from '../tree.js';
import {
  attributesOf,
  isForTestsAlone,
  isMacroCall,
  lastOf,
  MARKS_A_TEST,
  ownParts,
} from './nodes.js';

/** The items in a macro's brackets, each as its tokens. A repetition stands for its contents. */
function itemsIn({ tokens }: SyntaxNode): SyntaxNode[][] {
  const items: SyntaxNode[][] = [[]];
  for (const token of tokens) {
    const isRepeated = token.type === 'token_repetition' && /[;}]\s*\)\W*$/.test(token.text);
    if (isRepeated) items.push(...itemsIn(token), []);
    else items.at(-1)?.push(token);
    if (token.text === ';' || isBraced(token)) items.push([]);
  }
  return items.filter((item) => item.some(({ text }) => /\w/.test(text)));
}

const isBraced = ({ type, text }: SyntaxNode): boolean =>
  type === 'token_tree' && text.startsWith('{');

function holdsOnlyTests(tree: SyntaxNode | undefined): boolean {
  const has = (item: SyntaxNode[], word: string): boolean => item.some(({ text }) => text === word);
  const marksTest = ({ text }: SyntaxNode): boolean => {
    const attribute = /^\[(.*)\]$/.exec(text.replace(/\s/g, ''))?.[1] ?? '';
    return MARKS_A_TEST.test(attribute) || isForTestsAlone(attribute);
  };
  const items = tree ? itemsIn(tree).filter((item) => !has(item, 'use') || has(item, 'pub')) : [];
  return (
    items.length > 0 &&
    items.every((item) => item.some(marksTest) || (has(item, 'mod') && holdsOnlyTests(item.at(-1))))
  );
}

function definesTests(node: SyntaxNode): boolean {
  return (
    node.type === 'macro_definition' &&
    !attributesOf(node).some((one) => one.startsWith('macro_export')) &&
    node.all('macro_rule').every((rule) => holdsOnlyTests(rule.field('right')))
  );
}

/** Such a macro, a call of one that is defined beside it, or a call that is given only tests. */
export function isTestMacro(node: SyntaxNode): boolean {
  const [call = node] = node.type === 'expression_statement' ? ownParts(node) : [];
  // In an inline module, the semicolon after a call is a node of its own, and would be left behind.
  if (!isMacroCall(call) || !/[;}]$/.test(node.text)) return definesTests(node);
  const isItsMacro = (other: SyntaxNode): boolean =>
    other.type === 'macro_definition' && other.field('name')?.text === lastOf(call);
  const definition = node.parent?.children.find(isItsMacro);
  return definition ? definesTests(definition) : holdsOnlyTests(call.children.at(-1));
}
