import type { Language } from '../language.js';
import { constructs } from './constructs.js';
import { isInert } from './inert.js';
import { defines } from './nodes.js';
import { comparedAs, isLayout, literal } from './spelling.js';
import { structure } from './structure.js';
import { testing } from './testing.js';

export const python: Language = {
  name: 'Python',
  extensions: ['.py'],
  grammar: 'tree-sitter-python/tree-sitter-python.wasm',
  defines,
  isInert,
  isLayout,
  comparedAs,
  literal,
  structure,
  testing,
  constructs,
};
