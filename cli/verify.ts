import { Type } from '@sinclair/typebox';
import type { Command } from 'commander';
import { storeEitherSide } from '../activities/gate/dependencies/reference.js';
import { judge } from '../activities/gate/judge.js';
import { targetGit } from '../activities/git/git.js';
import {
  changedFiles,
  ensureClone,
  inspectTarget,
  repoWarnings,
  resolveInTarget,
} from '../activities/git/index.js';
import { unrunCheckWarnings } from '../activities/init/unrun-checks.js';
import type { Scope } from '../activities/process/scope.js';
import { sandboxWarnings } from '../activities/sandbox/available.js';
import { readUserConfig } from '../config/config-file.js';
import { inheritedFrom, sayFilesRead, valuesOf } from '../config/layers.js';
import { isRepoConfig, REPO_CONFIG } from '../rules/gate/paths.js';
import { BadInput } from '../schemas/errors.js';
import type { Project } from '../schemas/project.js';
import { SuiteSettings } from '../schemas/suite.js';
import { Proof, type Verdict } from '../schemas/verdict.js';
import { printJsonOrText, say } from '../system/terminal.js';
import { addSchemaOptions, givenFlags, valuesFrom } from './input/options.js';
import { inScratchState } from './running/scratch-state.js';
import { committedConfig } from './verify/committed-config.js';
import { verdictMarkdown, verdictText } from './verify/format.js';

const Options = Type.Object({
  target_repo: Type.String({ minLength: 1, default: '.', description: 'the repo or package' }),
  base: Type.String({ minLength: 1, description: 'the commit before the change' }),
  head: Type.String({ minLength: 1, default: 'HEAD', description: 'the commit after it' }),
  proof: { ...Proof, default: 'fix', description: 'the kind of proof' } as typeof Proof,
  ...SuiteSettings.properties,
  json: Type.Boolean({ default: false, description: 'print the verdict as JSON' }),
  markdown: Type.Boolean({ default: false, description: 'print the verdict as GitHub Markdown' }),
});

const EDITS_CONFIG = `${REPO_CONFIG} says how changes are judged, so the gate cannot prove an edit to it; put that in a change of its own, for a person to review.`;

/** A branch is judged by what it adds, not by what its base has gained since. */
async function forkPoint(project: Project, base: string, head: string): Promise<string> {
  const { exitCode, stdout } = await targetGit(project).attempt(['merge-base', base, head]);
  if (exitCode !== 0) {
    throw new BadInput(
      '--base and --head share no history; in a shallow clone, fetch more of it with "git fetch --deepen"',
    );
  }
  const fork = stdout.trim();
  if (fork !== base) say(`--base is not an ancestor of --head; using their merge base, ${fork}`);
  return fork;
}

async function verify(command: Command, stateDir: string, scope: Scope): Promise<Verdict> {
  const { target_repo, base: from, head: to, proof } = valuesFrom(command, Options);
  const { target, dirty } = await inspectTarget(target_repo);
  const withFlags = { stateDir, target, settings: valuesFrom(command, SuiteSettings) };
  const head = await resolveInTarget(withFlags, to);
  const tip = await resolveInTarget(withFlags, from);
  const base = await forkPoint(withFlags, tip, head);
  if (dirty) say('Uncommitted work is left out.');

  // Not from the merge base, or a branch could choose old settings by starting from an old commit.
  const files = [await readUserConfig(), await committedConfig(withFlags, tip, from)];
  const fromFiles = inheritedFrom(files, givenFlags(command, SuiteSettings), SuiteSettings);
  sayFilesRead(fromFiles, say);
  const settings = valuesFrom(command, SuiteSettings, valuesOf(fromFiles));
  if (proof === 'perf' && settings.bench_command === null) {
    throw new BadInput('--proof perf needs --bench-command, whose last line is {"score": n}');
  }

  const project = { ...withFlags, settings };
  for (const warning of await sandboxWarnings(settings.sandbox)) say(warning);
  await ensureClone(project, [base, head], scope);
  await storeEitherSide(project, base, head);
  for (const warning of await repoWarnings(project, head)) say(warning);
  for (const warning of await unrunCheckWarnings(project, base)) say(warning);
  const result = await judge(
    { project, name: 'verify', base, head, proof, everySuite: true },
    { ...scope, progress: say },
  );
  if (result.kind === 'judged') {
    const { verdict } = result;
    const editsConfig = (await changedFiles(project, base, head)).some(({ path }) =>
      isRepoConfig(path),
    );
    return editsConfig ? { ...verdict, reason: `${verdict.reason} ${EDITS_CONFIG}` } : verdict;
  }

  const lists = { test_paths: [], witnesses: [], summary: [], missing: ['any run of the suite'] };
  const evidence = { test_command: settings.test_command ?? '', red_sha: null, ...lists };
  return { proven: false, proof, reason: result.cause, flags: [], evidence };
}

async function run(command: Command): Promise<void> {
  const options = valuesFrom(command, Options);
  if (options.json && options.markdown) throw new BadInput('give --json or --markdown, not both');

  await inScratchState('verify', async (stateDir, scope) => {
    const verdict = await verify(command, stateDir, scope);
    const format = options.markdown ? verdictMarkdown : verdictText;
    printJsonOrText(options.json, verdict, format(verdict));
    process.exitCode = verdict.proven ? 0 : 1;
  });
}

export function register(command: Command): void {
  command.description(
    'Judge the change from --base to --head with the gate alone: no server, no agent.',
  );
  addSchemaOptions(command, Options)
    .addHelpText('after', '\nExample:\n  cih verify --base main --head my-fix --proof fix')
    .action(() => run(command));
}
