import type { Testing } from '../structure.js';
import { claims, rowsOf } from './assertions.js';
import { detectingTests } from './detection.js';
import { isIndependent, isSeenByRunner, reachOtherFiles } from './effects.js';

/** The code, and its output up to a blank line, the next example, or the end of a docstring or fence. */
const EXAMPLE = />>> (.*)((?:\n(?![ \t]*(?:>>>|```|"""|'''|$)).*)*)/gm;

export const testing: Testing = {
  claims,
  isTestName: (name) => /^test/i.test(name),
  rowsOf,
  isIndependent,
  isSeenByRunner,
  reachOtherFiles,
  detectingTests,
  examples: (text) =>
    [...text.replace(/\r\n?/g, '\n').matchAll(EXAMPLE)].map(([, code = '', output = '']) =>
      `>>> ${code.trim()}\n${output
        .replace(/("""|''')\s*$/, '')
        .replace(/\s+/g, ' ')
        .trim()}`.trim(),
    ),
  docstrings: {
    of({ children: [first] }) {
      return first?.type === 'expression_statement' && first.children[0]?.type === 'string'
        ? first
        : undefined;
    },
    stub: (name, docstring) =>
      `\n\ndef ${name}(*args, **kwargs):\n    ${docstring}\n    raise NotImplementedError\n`,
  },
};
