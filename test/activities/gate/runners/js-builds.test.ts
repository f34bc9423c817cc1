import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { node } from '../../../../activities/gate/runners/js/node.js';
import { scratch, writeFiles } from '../../../support/scratch.js';
import { inCheckout } from './in-checkout.js';
import { jsRepo } from './js-repo.js';

const testOf = (name: string, body: string) =>
  `require('node:test')('${name}', () => require('node:assert').ok(${body}));`;

test('workspace packages are built in order, once for the same source, and never left stale', async () => {
  const log = join(scratch(), 'builds');
  const library = (name: string, first: string, dependencies = {}) =>
    JSON.stringify({
      name,
      main: 'dist/index.js',
      dependencies,
      scripts: { build: `eslint . && ${first} && cp -R src dist && echo ${name} >> ${log}` },
    });
  const repo = jsRepo('node', 'node --test', {
    '.gitignore': 'node_modules\ndist',
    'a.test.js': testOf('is one', "require('upper') === 1"),
    'upper/package.json': library('upper', 'test -d ../lower/dist', { lower: '*' }),
    'upper/src/index.js': "module.exports = require('lower');",
    'lower/package.json': library('lower', 'node --check src/index.js'),
    'lower/src/index.js': 'module.exports = 1;',
  });
  for (const name of ['upper', 'lower'])
    symlinkSync(`../${name}`, join(repo, 'node_modules', name));
  writeFiles(repo, { 'lower/dist/index.js': 'module.exports = 0;' });
  const { run } = await inCheckout(node, repo);

  expect((await run()).statuses).toEqual({ 'a.test.js::is one': 'passed' });
  expect((await run()).statuses).toEqual({ 'a.test.js::is one': 'passed' });
  expect(readFileSync(log, 'utf8')).toBe('lower\nupper\n');

  writeFiles(repo, { 'lower/src/index.js': 'module.exports = 2;' });
  expect((await run()).statuses).toEqual({ 'a.test.js::is one': 'failed' });

  writeFiles(repo, { 'lower/src/index.js': 'module.exports = ;' });
  expect((await run()).loadFailures).toEqual([
    { path: '', message: expect.stringMatching(/^the build of lower.*SyntaxError/) },
  ]);
});

test('tests that are build output are known by their source', async () => {
  const scripts = {
    pretest: 'xo && npm run compile',
    compile: 'cp -R src dist',
    test: 'node --test dist/*.test.js',
  };
  const repo = jsRepo('node', '', {
    'package.json': JSON.stringify({ scripts }),
    '.gitignore': 'dist',
    'src/a.test.js': testOf('a', 'true'),
    'src/b.test.js': testOf('b', 'true'),
  });
  writeFiles(repo, { 'dist/old.test.js': testOf('stale', 'true') });
  const { run } = await inCheckout(node, repo);

  expect((await run()).testFiles).toEqual(['src/a.test.js', 'src/b.test.js']);
  expect((await run({ only: { files: ['src/b.test.js'], ids: null } })).statuses).toEqual({
    'src/b.test.js::b': 'passed',
  });
});

test('a build that the tests do not load is not run', async () => {
  const manifest = {
    main: 'dist/a.js',
    scripts: { build: 'exit 1', test: 'npm run build && node --test' },
  };
  const repo = jsRepo('node', '', {
    'package.json': JSON.stringify(manifest),
    'src/a.js': 'module.exports = true;',
    'a.test.js': testOf('a', "require('./src/a.js')"),
  });

  expect((await (await inCheckout(node, repo)).run()).statuses).toEqual({
    'a.test.js::a': 'passed',
  });
});
