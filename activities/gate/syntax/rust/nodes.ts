import type { Defined } from '../language.js';
import type { SyntaxNode } from '../tree.js';

/** What a block may hold that is no expression. */
export const DECLARATION = /_(item|declaration|definition)$|^(empty_statement|label)$/;

const BLOCK = /^(block|match_block|else_clause|(field_)?declaration_list|enum_variant_list)$/;

export const isBlock = ({ type }: SyntaxNode): boolean => BLOCK.test(type);

/** The children, without attributes. */
export function ownParts({ children }: SyntaxNode): SyntaxNode[] {
  return children.filter(({ type }) => type !== 'attribute_item');
}

/** The first token after any attributes. */
export function firstToken(node: SyntaxNode): SyntaxNode {
  return node.tokens.find(({ type }) => type !== 'attribute_item') ?? node;
}

/** Each without its brackets and spaces, as in `cfg(test)`. */
export function attributesOf({ children }: SyntaxNode): string[] {
  return children
    .filter(({ type }) => type === 'attribute_item')
    .map(({ text }) => text.replace(/\s/g, '').slice(2, -1));
}

/** The `#[cfg(…)]` attributes of a node, on one line. */
export function conditionsOf({ children }: SyntaxNode): string {
  return children
    .filter((child) => child.type === 'attribute_item' && lastOf(child) === 'cfg')
    .map(({ text }) => `${text.replace(/\/\/.*/g, '').replace(/\s+/g, ' ')} `)
    .join('');
}

/** The names along `a::b().c[0]?`. The first is empty if the chain starts with no name. */
export function chain(node: SyntaxNode | undefined): string[] {
  if (!node) return [''];
  if (/^(\w*identifier|self|super|crate)$/.test(node.type) && node.tokens.length === 0)
    return [node.text];
  if (/^scoped_(type_)?identifier$/.test(node.type)) {
    const path = node.field('path');
    return [...(path ? chain(path) : []), node.field('name')?.text ?? ''];
  }
  if (node.type === 'field_expression')
    return [...chain(node.field('value')), node.field('field')?.text ?? ''];
  const isLed =
    /^((call|index|try|await|parenthesized)_expression|generic_\w+|macro_invocation|(inner_)?attribute(_item)?)$/;
  return isLed.test(node.type) ? chain(node.children[0]) : [''];
}

export function lastOf(node: SyntaxNode | undefined): string {
  return chain(node).at(-1) ?? '';
}

/** Also for one whose arguments were parsed, and that is therefore a call in the tree. */
export function isMacroCall(node: SyntaxNode): boolean {
  const callee = node.type === 'call_expression' && node.field('function');
  return callee ? node.text[callee.end - node.start] === '!' : node.type === 'macro_invocation';
}

/** A type as it is written, without its arguments, as `Stack` for `Stack<T>`. */
export function withoutGenerics(text: string): string {
  const shorter = text.replace(/\s+|<[^<>]*>/g, '');
  return shorter === text ? text : withoutGenerics(shorter);
}

/** A type's own methods are its members. So is `drop`, since code compiles with or without it. */
function nameOfImpl(node: SyntaxNode): string {
  const [type, trait] = [node.field('type'), node.field('trait')];
  const name = lastOf(type) || (type?.text ?? '');
  if (!trait || lastOf(trait) === 'Drop') return name;
  return `${name} as ${lastOf(trait)}${trait.field('type_arguments')?.text.replace(/\s/g, '') ?? ''}`;
}

export function defines(node: SyntaxNode): Defined | null {
  if (!/_(item|declaration|definition|variant|type)$/.test(node.type)) return null;
  const [name = '', body] = [node.field('name')?.text, node.field('body')];
  if (node.type === 'impl_item') return { kind: 'class', name: nameOfImpl(node), body };
  if (/^function_(signature_)?item$/.test(node.type)) return { kind: 'function', name, body };
  if (/^(struct|enum|union|trait)_item$/.test(node.type) || (node.type === 'mod_item' && body))
    return { kind: 'class', name, body: body && isBlock(body) ? body : undefined };
  const isConstant =
    /^((const|static|type)_item|associated_type|macro_definition|field_declaration|enum_variant)$/;
  return isConstant.test(node.type) ? { kind: 'constant', name } : null;
}

/** The statement and every node in its header. */
export function partsOf(statement: SyntaxNode): SyntaxNode[] {
  return statement.walk((node) => !isBlock(node));
}

/** The inline modules around a node, the outermost first. */
export function modulesAround(node: SyntaxNode): SyntaxNode[] {
  return node
    .ancestors()
    .filter(({ type }) => type === 'mod_item')
    .reverse();
}

/** Takes an attribute as `attributesOf` gives it. */
export function isForTestsAlone(attribute: string): boolean {
  const condition = /^cfg\((.*?),?\)$/.exec(attribute)?.[1] ?? '';
  const required = condition
    .replace(/^all\((.*)\)$/, '$1')
    .replace(/any\(((doc)?test,?)+\)/, 'test');
  const withoutGroups = (text: string): string =>
    /\([^()]*\)/.test(text) ? withoutGroups(text.replace(/\([^()]*\)/g, '')) : text;
  return withoutGroups(required)
    .split(',')
    .some((one) => /^(doc)?test$/.test(one));
}

export const MARKS_A_TEST =
  /^(\w+::)*(test|bench|rstest|test_case|proptest|quickcheck|\w+_test)(\(|$)/;

export function isTestFunction(node: SyntaxNode): boolean {
  return node.type === 'function_item' && attributesOf(node).some((one) => MARKS_A_TEST.test(one));
}
