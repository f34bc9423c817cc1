import { execFile } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import {
  storeEitherSide,
  storeReference,
} from '../../../../activities/gate/dependencies/reference.js';
import { suiteOverview } from '../../../../activities/gate/overview.js';
import { checkout } from '../../../../activities/git/index.js';
import { statePaths } from '../../../../state/paths.js';
import { listIfPresent } from '../../../../system/files.js';
import { flagIds, gateOn } from '../../../support/gate.js';
import { npmRegistry } from '../../../support/npm-registry.js';
import { hasSandbox } from '../../../support/sandbox.js';
import { writeFiles } from '../../../support/scratch.js';

/** Not synchronous, since the registry is in this process. */
const npmInstall = (cwd: string, ...flags: string[]) =>
  promisify(execFile)('npm', ['install', ...flags], { cwd });

const installsIn = async ({ stateDir }: { stateDir: string }) =>
  (await listIfPresent(statePaths(stateDir).packages)).filter((name) =>
    name.endsWith('.installed'),
  );

const manifest = (name: string, dependencies: Record<string, string>) =>
  JSON.stringify({ name, version: '1.0.0', scripts: { test: 'node --test' }, dependencies });
const expects = (value: string, expected: number) =>
  `require('node:test')('edition', () => require('node:assert').equal(${value}, ${expected}));\n`;

test("a workspace's fix gets the package that it adds, once, and only with its lock file", async () => {
  await npmRegistry({ isbn: ['1.0.0'], issn: ['2.0.0'] });
  const gate = gateOn(
    {
      '.gitignore': 'node_modules\n',
      'package.json': JSON.stringify({ private: true, workspaces: ['packages/*'] }),
      'packages/a/package.json': manifest('a', { isbn: '1' }),
      'packages/a/index.js': "exports.edition = () => require('isbn');\n",
      'packages/a/a.test.js': expects("Math.sign(require('.').edition())", 1),
      'packages/b/package.json': manifest('b', { a: '1' }),
      'packages/b/b.test.js': expects("Object.keys(require('a')).length", 1),
    },
    {
      sandbox: hasSandbox ? 'require' : 'off',
      check_command: 'node -e "require(\'a\').edition()"',
    },
  );
  const { repo, project, scope } = gate;
  await npmInstall(repo);
  const base = await gate.changeInRepo({});
  await storeReference(project, base, null);

  const fix = {
    'packages/a/package.json': manifest('a', { isbn: '1', issn: '2' }),
    'packages/a/index.js': "exports.edition = () => require('isbn') + require('issn');\n",
    'packages/a/sum.test.js': expects("require('.').edition()", 3),
  };
  const unlocked = await gate.verdictOn(await gate.change(fix, base), 'fix', base);
  expect(unlocked.reason).toContain('package-lock.json does not match package.json');

  writeFiles(repo, fix);
  await npmInstall(repo, '--package-lock-only');
  const head = await gate.changeInRepo({});
  const verdict = await gate.verdictOn(head, 'fix', base);
  expect(verdict).toMatchObject({ proven: true });
  expect(flagIds(verdict)).toEqual(['dependencies-changed']);
  expect(existsSync(join(repo, 'node_modules/issn'))).toBe(false);

  // An agent's worktree, which was made before the change landed.
  await checkout(project, 'team', base, scope);
  const installs = (await suiteOverview(project, head, scope))?.installs;
  const { root } = await checkout(project, 'team', head, scope, { installs });
  expect(createRequire(join(root, 'packages/b/'))('a').edition()).toBe(3);
  expect(await installsIn(project)).toHaveLength(1);
});

test("each side gets its own packages when the user's are head's, and the registry is no fault", async () => {
  const registry = await npmRegistry({ isbn: ['1.0.0', '2.0.0'] });
  const gate = gateOn({
    '.gitignore': 'node_modules\n',
    'package.json': manifest('library', { isbn: '1' }),
    'a.test.js': expects("require('isbn')", 1),
  });
  const { repo, project, base } = gate;
  const ask = async (dependencies: Record<string, string>) => {
    const head = await gate.change({ 'package.json': manifest('library', dependencies) });
    await storeEitherSide(project, base, head);
    return (await gate.verdictOn(head, 'dependency')).reason;
  };
  writeFiles(repo, { 'package.json': manifest('library', { isbn: '2' }) });
  await npmInstall(repo, '--no-package-lock');

  const release = await gate.change({
    'package.json': manifest('library', { isbn: '1' }).replace('1.0.0', '1.1.0'),
  });
  await storeEitherSide(project, base, release);
  await gate.verdictOn(release, 'auto');
  expect(await installsIn(project)).toEqual([]);

  expect(await ask({ isbn: '2' })).toContain('edition fails');
  expect(await ask({})).toContain("Cannot find module 'isbn'");
  expect(await ask({ isbn: '99' })).toContain('cannot be satisfied: isbn 99');
  expect(readFileSync(join(repo, 'node_modules/isbn/index.js'), 'utf8')).toContain('2');

  registry.close();
  await expect(ask({ issn: '1' })).rejects.toThrow(
    'unrunnable: This machine cannot install issn 1',
  );
});
