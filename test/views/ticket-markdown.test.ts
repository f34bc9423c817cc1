import { marked } from 'marked';
import { expect, test } from 'vitest';
import { fold } from '../../state/fold/index.js';
import { ticketMarkdown } from '../../views/ticket/markdown.js';
import { sampleEvents } from './report/sample-run.js';

const URL = 'https://github.com/acme/shop/issues/7';

function textOf(plan: string) {
  const view = fold(sampleEvents({ finished: true }));
  return ticketMarkdown({
    ...view,
    config: { ...view.config, ticket: { title: 'Wrong hour', type: 'bug' }, ticket_file: URL },
    research: { findings: '', plan },
    proposal: {
      summary: 'Fixed it.',
      files: ['src/hour.ts'],
      compile_command: 'tsc',
      old_compile_errors: 'old.ts:1',
      verdict: null,
    },
  });
}

test("a ticket's pull request text gives the issue, the plan, the files and the checks", () => {
  const text = textOf('1. Use `localHour`.\n2. Test it.');
  expect(text).toContain(
    `Fixed it.\n\nCloses ${URL}\n\n## Plan\n\n1. Use \`localHour\`.\n2. Test it.`,
  );
  expect(text).toMatch(/## Files\n\n- `src\/hour\.ts`\n.*no new errors.*old\.ts:1/s);
});

test('its plan keeps its code, and makes no link, tag, heading or mention', () => {
  const plan =
    '# Steps\n- [a](https://x.example) <img src=x> @ann, fixes #3\n```js\n<b>\n```\n~~~\n<i>';
  const page = marked.parse(textOf(plan), { async: false });
  const section = page.slice(page.indexOf('Plan</h2>'), page.indexOf('<h2>Files'));
  expect(section).toMatch(/<strong>Steps.*<li>.*<pre><code>&lt;b&gt;/s);
  expect(section).not.toMatch(/<(a|img|i|h1)\b|@ann|#3/);
});
