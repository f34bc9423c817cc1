import fc from 'fast-check';
import { marked } from 'marked';
import { expect, test } from 'vitest';
import { escapedMarkdown } from '../../rules/web-ui.js';

const PIECES = [...'\\`*_[]()<>&~|#+-=!$@:.1a \n', 'http://a.b', 'www.a.b', '&lt;', '<b>', '1. '];
const ENTITIES = { '&lt;': '<', '&gt;': '>', '&amp;': '&', '&#36;': '$' };

test('any text comes out of Markdown as that text, with no markup', () => {
  const texts = fc.array(fc.constantFrom(...PIECES)).map((pieces) => pieces.join(''));
  fc.assert(
    fc.property(texts, (text) => {
      const inner = marked(escapedMarkdown(text)).replace(/^<p>|<\/p>\n$/g, '');
      expect(inner).not.toContain('<');
      const shown = inner.replace(/&[#\w]+;/g, (entity) => ENTITIES[entity]);
      expect(shown.replaceAll('\u2060', '')).toBe(text.replace(/\s+/g, ' ').trim());
    }),
    { seed: 1, numRuns: 1000 },
  );
});

test('names and paths are left as they are, as the timeline shows summaries unrendered', () => {
  const title = 'lost-cents: fix parse_amount() in tests/test_a.py::test_b';
  expect(escapedMarkdown(title)).toBe(title);
});
