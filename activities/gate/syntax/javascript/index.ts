import type { Language } from '../language.js';
import { constructs } from './constructs.js';
import { defines } from './definitions.js';
import { regroup } from './nodes.js';
import { probing } from './probing.js';
import { respell } from './respell.js';
import { comparedAs, isInert, isLayout, literal } from './spelling.js';
import { structure } from './structure.js';
import { testing } from './testing.js';

/** Files of declarations come first, since they have the other endings too. */
const TYPESCRIPT = ['.d.ts', '.d.mts', '.d.cts', '.ts', '.mts', '.cts'];

export const javascript: Language = {
  name: 'JavaScript and TypeScript',
  extensions: ['.js', '.jsx', '.mjs', '.cjs', '.tsx', ...TYPESCRIPT],
  grammar: 'tree-sitter-javascript/tree-sitter-javascript.wasm',
  dialects: {
    '.tsx': 'tree-sitter-typescript/tree-sitter-tsx.wasm',
    ...Object.fromEntries(
      TYPESCRIPT.map((end) => [end, 'tree-sitter-typescript/tree-sitter-typescript.wasm']),
    ),
  },
  respell,
  regroup,
  defines,
  isInert,
  isLayout,
  comparedAs,
  literal,
  structure,
  testing,
  constructs,
  probing,
  // Under a transformer that checks types, a name that has lost its last use may be an error.
  leftovers: { repairs: () => [], error: /\bTS(6133|619[268])\b/ },
};
