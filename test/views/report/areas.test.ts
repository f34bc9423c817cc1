import { expect, test } from 'vitest';
import { improveMarkdown } from '../../../views/improve/markdown.js';
import { improveSummary } from '../../../views/improve/status.js';
import { renderReport } from '../../../views/report/index.js';
import { PATCH, sampleRun } from './sample-run.js';

const MAP = [
  { name: 'lib/<b>.py', lines: 2000, state: 'unread', inFocus: false },
  { name: 'lib/a.py', lines: 1900, state: 'audited', inFocus: true },
  { name: 'lib/c.py', lines: 1800, state: 'changed', inFocus: true },
];

test('the status, the description and the page say how much was audited, and the page has a map', async () => {
  const view = sampleRun();
  view.iterations[0].area_count = {
    areas: 1,
    total: 3,
    never_read: 1,
    left_in_focus: 1,
    map: 'map',
  };

  const page = await renderReport(view, async (ref) =>
    ref === 'map' ? JSON.stringify(MAP) : PATCH,
  );

  for (const text of [improveSummary(view).join('\n'), improveMarkdown(view), page]) {
    expect(text).toContain(
      '1 of 3 areas audited in their present form, 1 in an earlier form, 1 never; the focus leaves out 1 of the rest.',
    );
  }
  expect(page).toContain('<li class="unread" title="lib/&lt;b&gt;.py: never audited">');
  expect(page).toMatch(/<code>lib\/a\.py<.*<code>lib\/c\.py<.*2000 lines, outside the focus/s);
});
