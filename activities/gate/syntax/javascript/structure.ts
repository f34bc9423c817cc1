import type { Structure } from '../structure.js';
import type { SyntaxNode } from '../tree.js';
import { contentsOf, defines, holdsDefinitions } from './definitions.js';
import { exportsOf, listsExports } from './exports.js';
import { importedBy, importResolver, moduleOf } from './imports.js';
import { namesIn } from './names.js';
import {
  call,
  chain,
  declared,
  expressionOf,
  hasToken,
  isFunction,
  keyOf,
  outer,
} from './nodes.js';
import { isInert } from './spelling.js';

const BLOCK = /^(statement_block|(class|enum|switch)_body|catch_clause)$/;
export const SPECIAL = /^(constructor|toString|toJSON|valueOf|then|\[.*\])$/;

/** The expression that an arrow function gives is a block, and also its one statement. */
export const isResult = ({ role, type, parent }: SyntaxNode): boolean =>
  role === 'body' && type !== 'statement_block' && parent?.type === 'arrow_function';

export function isBlock(node: SyntaxNode): boolean {
  return (
    BLOCK.test(node.type) || isResult(node) || (node.type === 'object' && holdsDefinitions(node))
  );
}

/** The statement and every node in its header. */
export function partsOf(statement: SyntaxNode): SyntaxNode[] {
  return statement.walk((node) => !isBlock(node) && !isInert(node));
}

/** A callback is known by what it is passed to, so another one beside it does not alter its label. */
function labelOf({ parent, type }: SyntaxNode): string {
  if (!parent || type === 'catch_clause') return 'clause';
  if (!isFunction(parent)) return parent.type.endsWith('_clause') ? parent.type : 'body';
  const holder = outer(parent).parent ?? parent;
  const { callee } = call(holder.parent ?? holder) ?? {};
  return (
    (holder.type === 'arguments' && callee
      ? chain(callee).at(-1)
      : holder.type === 'pair' && keyOf(holder)) || 'body'
  );
}

export function statementsUnder(statement: SyntaxNode): { label: string; node: SyntaxNode }[] {
  const inside = (block: SyntaxNode, label: string): { label: string; node: SyntaxNode }[] =>
    block.children
      .filter((node) => node.type !== 'empty_statement' && !isInert(node))
      .flatMap((node) =>
        node.type === 'statement_block' ? inside(node, `${label} block`) : { label, node },
      );
  if (!statement.parent) return inside(statement, 'body');

  const blocks = partsOf(statement)
    .flatMap(({ children }) => children.filter(isBlock))
    .sort((a, b) => a.start - b.start);
  const own = defines(statement)?.body;
  const labels = blocks.map((block) => (block === own ? 'body' : labelOf(block)));
  return blocks.flatMap((block, at) => {
    const earlier = labels.slice(0, at).filter((one) => one === labels[at]).length;
    const label = `${labels[at]}${earlier || ''}`;
    return isResult(block) || block.type === 'catch_clause'
      ? { label, node: block }
      : inside(block, label);
  });
}

export function isDecorated(definition: SyntaxNode): boolean {
  return [definition, declared(definition)].some((node) => hasToken(node, 'decorator'));
}

/** Whether a base class, an interface or the reader of an object may expect this member. */
export function followsProtocol(definition: SyntaxNode): boolean {
  const { parent } = definition;
  const owner = parent?.type === 'class_body' ? parent.parent : declared(definition);
  return (
    isDecorated(definition) ||
    parent?.type === 'object' ||
    Boolean(owner && hasToken(owner, 'class_heritage'))
  );
}

export function isPrologue(statement: SyntaxNode): boolean {
  return statement.type === 'hash_bang_line' || expressionOf(statement)?.type === 'string';
}

export function hasEffect(statement: SyntaxNode): boolean {
  if (isPrologue(statement) || listsExports(statement) || importedBy(statement)[0]) return false;
  if (statement.type === 'import_statement' || isDecorated(statement)) return true;
  const isUnderMain = statement
    .ancestors()
    .some((node) => /require\.main|import\.meta/.test(node.field('condition')?.text ?? ''));
  if (!expressionOf(statement) || contentsOf(statement) || isUnderMain) return false;
  // To set a member of one of the file's own definitions is to finish defining it.
  const [object] = chain(expressionOf(statement)?.field('left') ?? statement);
  return (
    !(statement.parent?.children ?? []).some((node) => defines(node)?.name === object) &&
    !(defines(statement) && !defines(statement)?.receiver)
  );
}

export const structure: Structure = {
  statementsUnder,
  isBlock,
  contentsOf,
  lineOf: ({ line }) => line,
  moduleOf,
  importResolver,
  namesIn,
  isFoundImplicitly(node) {
    const { name = '' } = defines(node) ?? {};
    const isExported = node.parent?.type === 'object' && exportsOf(node.root).has(name);
    const isLookedUp =
      node.parent?.type === 'object' ||
      (node.parent?.type === 'class_body' && /\bthis\[/.test(node.root.text));
    return (
      SPECIAL.test(name) ||
      isDecorated(node) ||
      hasToken(declared(node), 'override_modifier') ||
      (isLookedUp && !isExported)
    );
  },
  isPrivate: (name) => /^[_#]/.test(name),
  isRegistered: isDecorated,
  hasEffect,
  listsExports,
  erasesInert: true,
  directives: {
    checks: /(?<=\/[/*]+\s*)(@ts-[\w-]+|<reference [^>]*>)/g,
    acts: /[@#]__[A-Z_]+__|@vite-ignore|(?<=\/\*\s*)webpack[A-Z][^*]*|@(jsx\w*|(vitest|jest)-environment)[^*\n]*/g,
  },
  // Whether it is an ES module's, whether it takes the default, and the extension that it gives.
  importStyle: ({ text }) =>
    `${[/^(im|ex)port\b/.test(text), /^import \w/.test(text), /\.\w+(?=['"])/.exec(text)]}`,
};
