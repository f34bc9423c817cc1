import { copyFileSync, readFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { join } from 'node:path';
import { execa } from 'execa';
import { globSync } from 'tinyglobby';
import { expect, test } from 'vitest';
import { LANGUAGES } from '../../activities/gate/syntax/languages.js';
import { packageFile } from '../../system/paths.js';
import { bodyOf, cih } from '../support/cih.js';
import { git } from '../support/repo.js';
import { writeFiles } from '../support/scratch.js';
import { installTarball } from './install.js';

const read = (...path: string[]) => readFileSync(join(...path), 'utf8');

const IMPORT =
  /(?:^(?:import|export|\}) [^'\n]*from |^import |\bimport\()['"]((?:@[\w-]+\/)?\w[\w.-]*)['"/]/gm;

const list = (cwd: string, patterns: string[], ignore: string[] = []) =>
  globSync(patterns, { cwd, dot: true, ignore }).sort();

const { project, installed, command } = installTarball();
const options = { cwd: project, env: { XDG_STATE_HOME: join(project, 'home') } };
const dependencies = () => JSON.parse(read(installed, 'package.json')).dependencies;

const stateOf = (job: string) => join(project, 'state', job);
const repoOf = (job: string) => bodyOf(stateOf(job), 'run.json').config.target_repo;

async function onJob(job: string, args: string[], status = 0) {
  // The main demo runs exactly as for a user: in the sandbox, with workflows on the SDK's own thread.
  const mode = job === 'improve' ? { TEMPORAL_DEBUG: undefined } : { CIH_SANDBOX: 'off' };
  const env = { ...options.env, ...mode };
  const result = await cih([...args, '--state-dir', `state/${job}`], {
    ...options,
    env,
    cli: command,
  });
  expect(result.status, result.stderr).toBe(status);
  return result;
}

/** Several tests look at the same demo, which runs when the first of them asks. */
function demo(job: string, args: string[], status = 0) {
  let result: ReturnType<typeof onJob>;
  return () => {
    result ??= onJob(job, ['demo', ...args, '--json'], status);
    return result;
  };
}

const improveDemo = demo('improve', []);
const optimizeDemo = demo('optimize', ['optimize']);
const ticketDemo = demo('ticket', ['ticket'], 3);

test('the tarball holds the build, the docs and the data files, and nothing else', () => {
  const { include } = JSON.parse(read(packageFile('tsconfig.json')));
  const folders = [...include, 'docs', 'examples', 'profiles', 'prompts'];
  const wanted = list(
    packageFile(),
    ['LICENSE', 'README.md', 'package.json', ...folders.map((folder) => `${folder}/**`)],
    ['**/{__pycache__,.pytest_cache}/**', '**/{.env,.DS_Store}', `{${include}}/**/*.ts`],
  );

  expect(list(installed, ['**'], ['dist/**/*.{js,d.ts}', 'node_modules/**'])).toEqual(wanted);
});

// An import that is not declared would work here by luck, when another package brings it along.
test('its dependencies are exactly the packages that it imports, and its grammars', () => {
  const imported = list(installed, ['dist/*/**/*.{js,d.ts}']).flatMap((file) =>
    [...read(installed, file).matchAll(IMPORT)].map((match) => match[1]),
  );
  const grammars = LANGUAGES.flatMap(({ grammar, dialects = {} }) => [
    grammar,
    ...Object.values(dialects),
  ]).map((file) => file.split('/')[0]);
  const packages = new Set([...imported.filter((name) => !isBuiltin(name)), ...grammars]);

  expect([...packages].sort()).toEqual(Object.keys(dependencies()).sort());
});

// A user has no lockfile of ours, and a worker refuses a bundle that another version made.
test("it pins Temporal's SDK to the version that made the workflow bundle", () => {
  const { version } = JSON.parse(read(packageFile('node_modules/@temporalio/worker/package.json')));

  for (const [name, range] of Object.entries(dependencies())) {
    if (name.startsWith('@temporalio/')) expect(range, name).toBe(version);
  }
});

test('the main demo lands three changes and refuses the cheat', async () => {
  const { json, stderr } = await improveDemo();
  const repo = repoOf('improve');

  expect(json, stderr).toMatchObject({ stopped_reason: 'converged', merged: 3 });
  expect(bodyOf(stateOf('improve'), 'iterations/iter-001/teams.json').results).toContainEqual(
    expect.objectContaining({
      team_id: 'thousands',
      merged: false,
      reason: expect.stringMatching(/gate refused.*test_refuses_a_decimal_comma/),
    }),
  );
  expect(git(repo, 'diff', '--name-only', 'main', json.branch, 'billing').split('\n')).toEqual([
    'billing/instalments.py',
    'billing/schedule.py',
    'billing/statement.py',
  ]);
  expect(git(repo, 'status', '--porcelain')).toBe('');
});

test('the main demo says that its agents are recorded', async () => {
  expect((await improveDemo()).stderr).toContain('recorded agents');
  expect(read(stateOf('improve'), 'report.html')).toContain('No model is called');
});

test('a repeat of the main demo names the branch and the report', async () => {
  const { json } = await improveDemo();

  const { stdout } = await onJob('improve', ['demo']);

  expect(stdout.trimEnd().split('\n').slice(-2)).toEqual([
    expect.stringContaining(json.branch),
    expect.stringContaining(join(stateOf('improve'), 'report.html')),
  ]);
});

test('the optimize demo finds a champion that can be exported', async () => {
  expect((await optimizeDemo()).json.promotions).toBeGreaterThan(0);

  await onJob('optimize', ['champion', '--export', 'best.py', '--json']);

  expect(read(project, 'best.py')).toContain('itertools.accumulate');
});

test('the ticket demo applies its change after two approvals', async () => {
  const approve = async (status = 0) => (await onJob('ticket', ['approve', '--json'], status)).json;

  expect((await ticketDemo()).json.waiting_for).toBe('plan_approval');
  expect((await approve(3)).waiting_for).toBe('change_approval');
  expect(await approve()).toMatchObject({ status: 'done', applied: true });
  expect(git(repoOf('ticket'), 'status', '--porcelain')).toContain('src/reminders.js');
});

test("the installed skill's launcher runs cih, with its bundled profiles", async () => {
  await execa(command, ['install-skill', '--dest', 'skills'], options);
  const [launcher = ''] = globSync('skills/**/scripts/cih', { cwd: project, absolute: true });
  const ticket = read(installed, 'examples/ticket/ticket.md');
  writeFiles(project, { 'cht.md': ticket.replace('domain: reminders', 'domain: messaging') });

  const args = ['ticket', 'validate', 'cht.md', '--profile', 'cht'];

  expect((await execa(launcher, args, options)).stdout).toContain('cht.md: valid');
});

test('a typed program compiles against the library, and drives all three jobs', async ({
  signal,
}) => {
  const [improved, optimized] = [(await improveDemo()).json, (await optimizeDemo()).json];
  await ticketDemo();
  const compilerOptions = { strict: true, module: 'nodenext', target: 'es2022', types: ['node'] };
  writeFiles(project, { 'tsconfig.json': JSON.stringify({ compilerOptions, files: ['main.ts'] }) });
  copyFileSync(packageFile('test/fixtures/library/installed.ts'), join(project, 'main.ts'));
  const run = execa({ ...options, stdin: 'ignore', cancelSignal: signal });

  await run(packageFile('node_modules', '.bin', 'tsc'));
  const { stdout } = await run(process.execPath, ['main.js', repoOf('ticket')]);

  expect(JSON.parse(stdout)).toMatchObject({
    refused: true,
    improved,
    optimized,
    researched: { job: 'ticket', plan: expect.stringContaining('reminders.js') },
  });
});
