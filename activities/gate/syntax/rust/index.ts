import type { Language } from '../language.js';
import { constructs } from './constructs.js';
import { defines } from './nodes.js';
import { probing } from './probing.js';
import { rebuild } from './shape.js';
import { comparedAs, isInert, isLayout, literal } from './spelling.js';
import { structure } from './structure.js';
import { inlineTests, testing } from './testing.js';
import { macrosAsCalls } from './text.js';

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
  // A lint that is denied, or a name that is now there twice.
  leftovers: { repairs: () => [], error: /^error(: (unused|.* never)|\[E0(252|255|428)\])/ },
};
