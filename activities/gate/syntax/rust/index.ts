import type { Language } from '../language.js';
import { constructs } from './constructs.js';
import { defines } from './nodes.js';
import { probing } from './probing.js';
import { rebuild } from './shape.js';
import { comparedAs, isInert, isLayout, literal } from './spelling.js';
import { structure } from './structure.js';
import { inlineTests, testing } from './testing.js';
import { macrosAsCalls } from './text.js';

const leftovers: Language['leftovers'] = {
  // A crate may deny warnings.
  repairs(root, edits) {
    const start = root.children.findLast(inlineTests.isPreamble)?.end ?? root.start;
    const isFree = !edits.some((edit) => edit.start === start);
    return isFree ? [{ start, end: start, text: ' #![allow(unused)] ' }] : [];
  },
  // Something that is now unused in another file, or a name that is there twice.
  error: /^error(: (unused|.* never)|\[E0(252|255|428)\])/,
};

export const rust: Language = {
  name: 'Rust',
  extensions: ['.rs'],
  grammar: 'tree-sitter-rust/tree-sitter-rust.wasm',
  respell: macrosAsCalls,
  rebuild,
  defines,
  isInert,
  isLayout,
  comparedAs,
  literal,
  structure,
  testing,
  constructs,
  probing,
  inlineTests,
  leftovers,
};
