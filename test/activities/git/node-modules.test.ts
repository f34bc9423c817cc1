import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { changedFiles } from '../../../activities/git/index.js';
import { newRepo } from '../../support/repo.js';
import { writeFiles } from '../../support/scratch.js';
import { cloned } from './cloned.js';

function workspace() {
  const repo = newRepo({
    'package.json': '{}',
    'packages/lib/package.json': '{}',
    'packages/lib/index.js': "module.exports = 'old ' + require('nested');",
  });
  writeFiles(repo, {
    'node_modules/@vendor/tool/index.js': "module.exports = 'tool';",
    'packages/lib/node_modules/nested/index.js': "module.exports = 'nested';",
  });
  symlinkSync(join(repo, 'packages/lib'), join(repo, 'node_modules/@vendor/lib'));
  return repo;
}

test('installed packages resolve in a worktree, and workspace packages to its own files', async () => {
  const { project, base, open, change } = await cloned(workspace());
  const head = await change({ 'packages/lib/index.js': "module.exports = require('nested');" });
  const script = "require('@vendor/lib') + ' ' + require('@vendor/tool')";

  const printed = execFileSync('node', ['-p', script], { cwd: await open(head), encoding: 'utf8' });

  expect(printed).toBe('nested tool\n');
  expect(await changedFiles(project, base, head)).toHaveLength(1);
});

test("a write in a worktree's node_modules reaches neither the user's nor another's", async () => {
  const repo = workspace();
  const { base, open } = await cloned(repo);
  const tool = 'node_modules/@vendor/tool/index.js';

  writeFiles(await open(), { [tool]: 'patched', 'node_modules/.cache/x': '' });

  expect(readFileSync(join(repo, tool), 'utf8')).toContain('tool');
  expect(readFileSync(join(await open(base, 'other'), tool), 'utf8')).toContain('tool');
  expect(existsSync(join(repo, 'node_modules/.cache'))).toBe(false);
});

test('a set-up that installs packages starts without any', async () => {
  const { open } = await cloned(workspace(), { setup_command: 'true npm ci' });

  expect(existsSync(join(await open(), 'node_modules'))).toBe(false);
});

test('packages that the user installs later reach a worktree that exists already', async () => {
  const repo = newRepo({ 'web/package.json': '{}' });
  const { base, open } = await cloned(repo);
  await open(base);

  writeFiles(repo, { 'web/node_modules/tool/index.js': 'late' });

  expect(readFileSync(join(await open(base), 'web/node_modules/tool/index.js'), 'utf8')).toBe(
    'late',
  );
});
