import { expect, test } from 'vitest';
import { audit, FIXES, PROJECT } from '../../test/support/project.js';
import { git } from '../../test/support/repo.js';
import { ONE_ITERATION, scriptedRun } from '../../test/support/scripted-run.js';

test('a rebase conflict goes back to the executor, who resolves it on the new base', async () => {
  const withNews = (id: 'a' | 'b') => [
    { files: { ...FIXES[`${id}/executor`].files, 'NEWS.md': `${id}\n` } },
    { files: { 'NEWS.md': 'a and b\n' } },
  ];
  const run = scriptedRun(
    { audits: [audit('a', 'b')], 'a/executor': withNews('a'), 'b/executor': withNews('b') },
    { ...PROJECT, 'NEWS.md': 'nothing\n' },
  );

  const { json } = await run.run(...ONE_ITERATION);

  expect(json.merged).toBe(2);
  expect(git(run.repo, 'show', `${json.branch}:NEWS.md`)).toBe('a and b');
  const again = run.calls().find((call) => call.input.attempt === 2);
  expect(again.input.feedback.join()).toMatch(/conflict.*NEWS\.md/);
});
