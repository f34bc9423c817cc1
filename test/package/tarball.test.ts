import { copyFileSync, readFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { join } from 'node:path';
import { execa } from 'execa';
import { globSync } from 'tinyglobby';
import { expect, onTestFinished, test } from 'vitest';
import { packageFile } from '../../system/paths.js';
import { bodyOf } from '../support/cih.js';
import { git } from '../support/repo.js';
import { writeFiles } from '../support/scratch.js';
import { expectMainDemo } from './demo.js';
import { installTarball } from './install.js';

const read = (...path: string[]) => readFileSync(join(...path), 'utf8');

const IMPORT =
  /(?:^(?:import|export|\}) [^'\n]*from |^import |\bimport\()['"]((?:@[\w-]+\/)?\w[\w.-]*)['"/]/gm;

function expectContents(installed: string) {
  const list = (cwd: string, patterns: string[], ignore: string[]) =>
    globSync(patterns, { cwd, dot: true, ignore }).sort();
  const { include } = JSON.parse(read(packageFile('tsconfig.json')));
  const folders = [...include, 'docs', 'examples', 'profiles', 'prompts'];
  const wanted = list(
    packageFile(),
    ['LICENSE', 'README.md', 'package.json', ...folders.map((folder) => `${folder}/**`)],
    ['**/{__pycache__,.pytest_cache}/**', '**/{.env,.DS_Store}', `{${include}}/**/*.ts`],
  );
  expect(list(installed, ['**'], ['dist/**/*.{js,d.ts}', 'node_modules/**'])).toEqual(wanted);

  // An import that is not declared would work here by luck, when another package brings it along.
  const { dependencies } = JSON.parse(read(installed, 'package.json'));
  const imported = list(installed, ['dist/*/**/*.{js,d.ts}'], []).flatMap((file) =>
    [...read(installed, file).matchAll(IMPORT)].map((match) => match[1]),
  );
  const packages = new Set(imported.filter((name) => !isBuiltin(name)));
  expect([...packages].sort()).toEqual(Object.keys(dependencies).sort());

  // A user has no lockfile of ours, and a worker refuses a bundle that another version made.
  const { version } = JSON.parse(read(packageFile('node_modules/@temporalio/worker/package.json')));
  for (const [name, range] of Object.entries(dependencies)) {
    if (name.startsWith('@temporalio/')) expect(range, name).toBe(version);
  }
}

async function compileProgram(project: string) {
  const compilerOptions = { strict: true, module: 'nodenext', target: 'es2022', types: ['node'] };
  writeFiles(project, { 'tsconfig.json': JSON.stringify({ compilerOptions, files: ['main.ts'] }) });
  copyFileSync(packageFile('test/fixtures/library/installed.ts'), join(project, 'main.ts'));
  await execa(packageFile('node_modules', '.bin', 'tsc'), { cwd: project });
}

test('the tarball, installed elsewhere, runs the demos, the skill and a typed program', async () => {
  const { project, installed, command } = await installTarball();
  expectContents(installed);

  const ending = new AbortController();
  onTestFinished(() => ending.abort());
  const env = { XDG_STATE_HOME: join(project, 'home'), NODE_EXTRA_CA_CERTS: undefined };
  const run = execa({ cwd: project, env, stdin: 'ignore', cancelSignal: ending.signal });
  const onJob = async (job: string, args: string[], exitCode = 0) => {
    const where = ['--state-dir', `state/${job}`, '--json'];
    const result = await run(command, [...args, ...where], { reject: false });
    expect(result.exitCode, result.stderr).toBe(exitCode);
    return JSON.parse(result.stdout);
  };

  const improved = await expectMainDemo(join(project, 'state/improve'), (...flags) =>
    run(command, ['demo', '--state-dir', 'state/improve', ...flags]),
  );

  const optimized = await onJob('optimize', ['demo', 'optimize']);
  expect(optimized.promotions).toBeGreaterThan(0);
  await onJob('optimize', ['champion', '--export', 'best.py']);
  expect(read(project, 'best.py')).toContain('itertools.accumulate');

  expect((await onJob('ticket', ['demo', 'ticket'], 3)).waiting_for).toBe('plan_approval');
  expect((await onJob('ticket', ['approve'], 3)).waiting_for).toBe('change_approval');
  expect(await onJob('ticket', ['approve'])).toMatchObject({ status: 'done', applied: true });
  const repo = bodyOf(join(project, 'state/ticket'), 'run.json').config.target_repo;
  expect(git(repo, 'status', '--porcelain')).toContain('src/reminders.js');

  await run(command, ['install-skill', '--dest', 'skills']);
  const [launcher = ''] = globSync('skills/**/scripts/cih', { cwd: project, absolute: true });
  const ticket = read(installed, 'examples/ticket/ticket.md');
  writeFiles(project, { 'cht.md': ticket.replace('domain: reminders', 'domain: messaging') });
  const checked = await run(launcher, ['ticket', 'validate', 'cht.md', '--profile', 'cht']);
  expect(checked.stdout).toContain('cht.md: valid');

  await compileProgram(project);
  const program = await run(process.execPath, ['main.js', repo]);
  expect(JSON.parse(program.stdout)).toMatchObject({
    refused: true,
    improved,
    optimized,
    researched: { job: 'ticket', plan: expect.stringContaining('reminders.js') },
  });
}, 900_000);
