import { chmodSync, cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { recorded } from '../../../activities/agents/adapters/recorded.js';
import { snapshot } from '../../../activities/git/index.js';
import { compileCheck } from '../../../activities/ticket/compile.js';
import { detectCompileCommand } from '../../../activities/ticket/compile-detect.js';
import { profileFor } from '../../../config/ticket/profile.js';
import { stepsOf } from '../../../rules/gate/commands.js';
import { packageFile } from '../../../system/paths.js';
import { commit, newRepo } from '../../support/repo.js';
import { scratch, writeFiles } from '../../support/scratch.js';
import { cloned } from '../git/cloned.js';

async function compiling(repo: string) {
  const { project, base, scope, change } = await cloned(repo);
  const detected = (await detectCompileCommand(repo)) ?? '';
  const compile = (commit: string, command = detected) =>
    compileCheck({ project, name: 'compile', commit, command }, scope);
  const compileChange = async (files: Record<string, string>, command = detected) =>
    compileCheck({ project, name: 'compile', base, commit: await change(files), command }, scope);
  return { base, change, compile, compileChange };
}

test("checks TypeScript with the project's own compiler", async () => {
  const repo = newRepo({
    '.gitignore': 'node_modules\n',
    'package.json': '{}',
    'tsconfig.json': '{ "compilerOptions": { "lib": ["es5"], "types": [] } }',
    'src/a.ts': 'export const a: number = 1;\n',
  });
  const tsc = `#!/bin/sh\nexec node '${packageFile('node_modules/typescript/bin/tsc')}' "$@"\n`;
  writeFiles(repo, { 'node_modules/.bin/tsc': tsc });
  chmodSync(join(repo, 'node_modules/.bin/tsc'), 0o755);
  const { base, change, compile } = await compiling(repo);

  expect(await compile(await change({ 'src/a.ts': "export const a: number = '';\n" }))).toEqual({
    kind: 'failed',
    errors: expect.stringMatching(/^src\/a\.ts\(1,14\): error TS2322/),
  });
  expect(await compile(base)).toEqual({ kind: 'passed' });
});

test('checks Python, bounds the errors, and tells a missing program from a failure', async () => {
  const repo = newRepo({ 'a.py': 'a = 1\n', 'tests/fixtures/bad.py': 'def (\n' });
  const { base, change, compile } = await compiling(repo);

  expect(await compile(base)).toEqual({ kind: 'passed' });
  expect(await compile(await change({ 'lib/b.py': 'def (\n' }))).toHaveProperty(
    'errors',
    expect.stringContaining('lib/b.py'),
  );
  expect(await compile(base, 'echo "$PWD/a.py: bad"; seq 99999; false')).toHaveProperty(
    'errors',
    expect.stringMatching(/^a\.py: bad\n1\n.{8000,12000}\n99999$/s),
  );
  expect(await compile(base, 'no-such-compiler')).toMatchObject({ kind: 'unrunnable' });
});

test('an error that the base has too fails no change, and hides no new one', async () => {
  const { compileChange } = await compiling(newRepo({ 'old.py': 'def (\n', 'a.py': 'a = 1\n' }));

  expect(await compileChange({ 'a.py': 'a = 2\n', 'old.py': '\n\ndef (\n' })).toEqual({
    kind: 'passed',
    oldErrors: expect.stringContaining('old.py'),
  });
  expect(await compileChange({ 'a.py': 'def (\n' })).toHaveProperty(
    'errors',
    expect.stringContaining('a.py'),
  );
  for (const command of [
    'false && ! grep -q bad a.py',
    'grep -l bad *.py | sed "s/^/error in /"; false',
  ]) {
    expect(await compileChange({ 'a.py': 'bad = 1\n' }, command)).toHaveProperty('kind', 'failed');
  }
});

test('packages that the user has repaired reach the next check', async () => {
  const repo = newRepo({ '.gitignore': 'node_modules\n', 'package.json': '{}' });
  writeFiles(repo, { 'node_modules/dep/lib/index.js': 'process.exit(1)' });
  const { base, compile } = await compiling(repo);
  const command = 'node node_modules/dep/lib/index.js';
  expect(await compile(base, command)).toHaveProperty('kind', 'failed');

  writeFiles(repo, { 'node_modules/dep/lib/index.js': '' });
  expect(await compile(base, command)).toEqual({ kind: 'passed' });
});

test("each step of the cht profile's check runs, even after one that fails", async () => {
  const { compile_command } = parse(readFileSync(packageFile('profiles/cht.yaml'), 'utf8'));
  expect(stepsOf(compile_command)).toHaveLength(3);
});

test("the example's recording compiles at its second attempt", async () => {
  const repo = newRepo({});
  cpSync(packageFile('examples/ticket/project'), repo, { recursive: true });
  commit(repo, {});
  const { project, base, scope, open } = await cloned(repo);
  const command = (await profileFor(repo, null, {})).compile_command;
  const settings = { recording: packageFile('examples/ticket/recording') };
  const request = { settings, workspace: { root: await open() }, transcribe() {}, show() {} };
  const play = async (attempt: number) => {
    const facts = { ticket: {}, iteration: 1, attempt };
    await recorded.ask({ ...request, role: 'executor', facts }, scope);
    const commit = await snapshot(project, 'team', base);
    return compileCheck({ project, name: 'compile', commit, command }, scope);
  };

  await expect(recorded.check(settings, scope)).resolves.toContain('a recording');
  expect(await play(1)).toHaveProperty('errors', expect.stringContaining('patientHour'));
  expect(await play(2)).toEqual({ kind: 'passed' });
});

test.each([
  [{ 'go.mod': '' }, 'go build'],
  [{ 'Cargo.toml': '', 'build.py': '' }, 'cargo check'],
  [
    { 'tsconfig.json': '{"references": [{}]}', 'package.json': '{"typescript": "5"}' },
    'tsc --build',
  ],
  [{ 'README.md': '' }, 'none'],
])('detects the command for %j', async (files, command) => {
  const folder = scratch();
  writeFiles(folder, files);

  expect((await detectCompileCommand(folder)) ?? 'none').toContain(command);
});
