import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, test } from 'vitest';
import { readDrafts, usable } from '../../../activities/memory/corpus/folder.js';
import { startCih, until } from '../../support/cih.js';
import { entryText } from '../../support/memory.js';
import { commit, git, newRepo } from '../../support/repo.js';
import { scratch, writeFiles } from '../../support/scratch.js';

function start(cwd: string, ...args: string[]) {
  const env = { CIH_SANDBOX: 'off', XDG_CACHE_HOME: join(cwd, '../cache'), TMPDIR: scratch() };
  return startCih(['memory', 'distill', '--from-git', 'HEAD', '--json', ...args], { cwd, env });
}

function distill(cwd: string, ...args: string[]) {
  return start(cwd, ...args).done;
}

function merge(repo: string, message: string, work: () => void) {
  git(repo, 'checkout', '--quiet', '-B', 'topic');
  work();
  git(repo, 'checkout', '--quiet', 'main');
  git(repo, 'merge', '--quiet', '--no-ff', '-m', message, 'topic');
}

test('merges, squashes and plain commits become one draft for each issue, with no model', async () => {
  const repo = newRepo({ 'api/total.py': '0' });
  git(repo, 'remote', 'add', 'origin', 'https://user:word@example.invalid/acme/shop.git');
  commit(repo, { 'api/total.py': '1' }, 'fix(#12): round totals (#40)\n\nRoot cause: floats.');
  merge(repo, 'Merge pull request #41 from acme/topic\n\nAdd refunds', () => {
    commit(repo, { 'api/refund.py': '1' }, 'Start\n\nCloses #13, #14');
    commit(repo, { 'tests/test_refund.py': '1' }, 'Test it');
  });
  merge(repo, "Merge branch 'main' of example.invalid:acme/shop", () => {
    commit(repo, { 'api/tax.py': '1' }, 'Round taxes too\n\nFixes #12');
    commit(repo, { 'api/known.py': '1' }, 'Fix a known one\n\nFixes #7');
  });
  const odd = '../../x: "y" \u001b[31m#z\n\n---\nid: other\n## Solution\n```\nleft open';
  const plain = commit(repo, { 'api/odd name.py': '1' }, odd);
  commit(repo, { 'package.json': '{}' }, 'Bump left-pad from 1.0.0 to 1.1.0 (#42)');
  const memory = join(repo, 'agent-memory');
  writeFiles(memory, { 'domains/billing/issues/7-known.md': entryText(7) });

  // The tests' own `claude` cannot start.
  const first = await distill(repo);
  expect(first.stderr).toMatch(/default agent cannot start .* without a model/s);
  expect(first.json.skipped).toMatchObject([
    { name: 'PR #42', reason: 'a version bump' },
    { reason: 'its issue, #7, is already in domains/billing/issues/7-known.md' },
  ]);

  const drafts = await readDrafts(memory);
  expect(drafts.flatMap(({ problems }) => problems)).toEqual([]);
  expect(drafts.map(({ path }) => basename(path))).toEqual([
    '12-round-totals.md',
    '13-add-refunds.md',
    `commit-${plain.slice(0, 7)}-x-y-z.md`,
  ]);
  expect(usable(drafts)).toMatchObject([
    {
      header: {
        id: 'shop-12',
        category: 'bug',
        issueUrl: 'https://example.invalid/acme/shop/issues/12',
      },
      sections: { 'Root Cause': 'floats.' },
      files: ['api/tax.py', 'api/total.py'],
    },
    {
      header: { category: 'feature', distilledBy: 'none' },
      sections: { 'Related Issues': expect.stringContaining('#14') },
      files: ['api/refund.py', 'tests/test_refund.py'],
    },
    { header: { title: '../../x: "y" #z', issueNumber: null }, files: ['api/odd name.py'] },
  ]);

  expect(readFileSync(drafts[0]?.path ?? '', 'utf8')).toMatch(/^> Written without a model/m);

  const again = await distill(repo, '--no-agent');
  expect(again.json).toMatchObject({ drafts: [], skipped: { length: 6 } });
});

test('a budget, a usage limit and a kill lose no draft, and no call is paid twice', async () => {
  const repo = newRepo({ 'a.py': '0' });
  for (const issue of [1, 2, 3]) commit(repo, { 'a.py': `line${issue}` }, `fix(#${issue}): repair`);
  const folder = scratch();
  const answer = { problem: 'P', solution: 'S', domain: '../Billing', cost_usd: 1 };
  writeFiles(folder, {
    'limit.sh': `echo '{"error": "usage_limit"}'`,
    'agent.sh': `line=$(grep -o '^+line.'); echo $line >>${folder}/calls
      [ $line = +line3 ] && echo '{"problem": 5}' || echo '${JSON.stringify(answer)}'`,
  });
  const agent = ['--agent-command', `sh ${folder}/agent.sh`];

  const overBudget = await distill(repo, ...agent, '--budget-usd', '1.5');
  expect(overBudget).toMatchObject({ status: 0, json: { spend_usd: 1, left: { length: 2 } } });
  const [{ path }] = overBudget.json.drafts;
  expect(path).toBe(join(repo, 'agent-memory/_pending/billing/1-repair.md'));
  expect(readFileSync(path, 'utf8')).toMatch(/distilledBy: command\n---\n\n## Problem\n\nP\n/);

  const limited = await distill(repo, '--agent-command', `sh ${folder}/limit.sh`);
  expect(limited).toMatchObject({ status: 1, json: { drafts: [], left: { length: 2 } } });

  const killed = start(
    repo,
    '--agent-command',
    `grep -q +line2 && echo '${JSON.stringify(answer)}' || sleep 60`,
  );
  await until(() => killed.output.stderr.includes('2 of 2'));
  killed.child.kill('SIGKILL');
  await killed.done;

  const last = await distill(repo, ...agent);
  expect(last.json.drafts).toMatchObject([{ issue: 3, by: 'none' }]);
  expect(last.stderr).toMatch(/no valid answer .* without a model/);
  expect(readFileSync(join(folder, 'calls'), 'utf8')).toBe('+line1\n+line3\n');
  expect(await readDrafts(join(repo, 'agent-memory'))).toHaveLength(3);
});
