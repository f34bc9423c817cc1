import type { Language } from '../language.js';
import type { SyntaxNode } from '../tree.js';
import { constructs } from './constructs.js';
import { importResolver, moduleOf, packageOf } from './imports.js';
import { leftovers } from './leftovers.js';
import { namesIn } from './names.js';
import { defines, groups, isBlock, statementsUnder } from './nodes.js';
import { probing } from './probing.js';
import { comparedAs, isDirective, isLayout, literal, reshape } from './spelling.js';
import { testing } from './testing.js';

const isPrivate = (name: string): boolean => !/^\p{Lu}/u.test(name);

/** An exported method may serve an interface, and an exported field an encoder. */
function isFoundImplicitly(node: SyntaxNode): boolean {
  const { name = '', receiver } = defines(node) ?? {};
  const isMember = receiver !== undefined || node.type === 'field_declaration';
  return isMember ? !isPrivate(name) : /^(init|main)$/.test(name);
}

export const go: Language = {
  name: 'Go',
  extensions: ['.go'],
  grammar: 'tree-sitter-go/tree-sitter-go.wasm',
  reshape,
  isDirective,
  defines,
  isInert: () => false,
  isLayout,
  comparedAs,
  literal,
  structure: {
    statementsUnder,
    isBlock,
    lineOf: ({ line }) => line,
    moduleOf,
    packageOf,
    manifest: /(^|\/)go\.mod$/,
    importResolver,
    namesIn,
    isFoundImplicitly,
    isPrivate,
  },
  testing,
  constructs,
  probing,
  leftovers,
  groups,
};
