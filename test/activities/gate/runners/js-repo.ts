import { mkdirSync, realpathSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import type { JsTool } from '../../../../activities/gate/runners/js/call.js';
import { packageFile } from '../../../../system/paths.js';
import { newRepo } from '../../../support/repo.js';

const PROGRAMS = {
  vitest: 'vitest.mjs',
  jest: 'bin/jest.js',
  mocha: 'bin/mocha.js',
  ava: 'entrypoints/cli.mjs',
};

/** A repo with the real tool in its node_modules, linked from this project's. */
export function jsRepo(tool: JsTool, script: string, files: Record<string, string>) {
  const manifest = JSON.stringify({ scripts: { test: script } });
  const repo = newRepo({ 'package.json': manifest, '.gitignore': 'node_modules', ...files });
  mkdirSync(join(repo, 'node_modules/.bin'), { recursive: true });
  if (tool === 'node') return repo;
  symlinkSync(realpathSync(packageFile('node_modules', tool)), join(repo, 'node_modules', tool));
  symlinkSync(`../${tool}/${PROGRAMS[tool]}`, join(repo, 'node_modules/.bin', tool));
  return repo;
}
