import { readdirSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { packageFile } from '../../system/paths.js';
import { scratch, writeFiles } from '../support/scratch.js';

const { replaceDist } = await import(packageFile('scripts', 'replace-dist.mjs'));

test('a rebuild leaves a running command its parts for a while, and packs none of them', async () => {
  const root = scratch();
  const parts = join(root, 'dist', 'cli', 'parts');
  const build = (part: string, more = {}) => {
    const draft = scratch();
    writeFiles(draft, { 'cli/main.js': '', [`cli/parts/${part}`]: '', ...more });
    replaceDist(draft, join(root, 'dist'));
    return readdirSync(parts).filter((name) => name.endsWith('.js'));
  };
  const age = (part: string) => utimesSync(join(parts, part), 0, 0);

  // A part's time counts from the build that replaced it, however old it was by then.
  build('a.js', { 'state/gone.js': '' });
  age('a.js');
  expect(build('b.js')).toEqual(['a.js', 'b.js']);
  expect(build('c.js')).toEqual(['a.js', 'b.js', 'c.js']);
  age('a.js');
  expect(build('b.js')).toEqual(['b.js', 'c.js']);

  const manifest = { name: 'built', version: '1.0.0', files: ['dist'] };
  writeFiles(root, { 'package.json': JSON.stringify(manifest) });
  const { stdout } = await execa('npm', ['pack', '--dry-run', '--json'], { cwd: root });
  const packed = JSON.parse(stdout)[0].files.map(({ path }) => path);
  expect(packed).toEqual(['dist/cli/main.js', 'dist/cli/parts/b.js', 'package.json']);
});
