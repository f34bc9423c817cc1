import { baselineWarnings, whyUnusable } from '../../rules/gate/baseline.js';
import { tally } from '../../rules/gate/compare.js';
import { firstLine } from '../../rules/gate/format.js';
import { type LoadFailure, passes } from '../../rules/gate/outcomes.js';
import { commandIn, mayRun } from '../../rules/gate/suites/scope.js';
import { Refusal } from '../../schemas/errors.js';
import type { Project } from '../../schemas/project.js';
import type { SuiteSettings } from '../../schemas/suite.js';
import { unlessUnrunnable } from '../gate/cannot-run.js';
import { CombinedSuite } from '../gate/suites/combined.js';
import type { SuiteSpec } from '../gate/suites/detect.js';
import { findSuites } from '../gate/suites/find.js';
import { removeWorktrees, repoWarnings } from '../git/index.js';
import type { Scope } from '../process/scope.js';
import { redactorFor } from '../sandbox/redact.js';
import { type Check, findChecks } from './checks.js';
import { doctestsLeftOut } from './doctests.js';
import { packageFiles } from './package-files.js';
import { setupsFor } from './setups.js';
import { causeIn, type Failure, tryCheck } from './try-check.js';

export interface LeftOut extends Failure {
  key: 'setup_command' | 'check_command';
  command: string;
}

/** What works in a fresh checkout of the repo, and what does not. */
export interface Survey {
  suite: { runner: string; summary: string };
  settings: SuiteSettings;
  left_out: LeftOut[];
  not_covered: string[];
  warnings: string[];
}

interface Trial {
  project: Project;
  commit: string;
  scope: Scope;
  say(line: string): void;
}

interface Working {
  kind: 'working';
  suite: CombinedSuite;
  summary: string;
  warnings: string[];
  /** The usual sign of a missing dependency. */
  unloaded: LoadFailure[];
}

type SuiteTrial = Working | { kind: 'unrunnable'; cause: string };

function withSettings(project: Project, settings: Partial<SuiteSettings>): Project {
  return { ...project, settings: { ...project.settings, ...settings } };
}

function trySuite({ project, commit, scope, say }: Trial): Promise<SuiteTrial> {
  const { setup_command } = project.settings;
  say(setup_command ? `Trying the suite after: ${setup_command}` : 'Trying the suite.');
  return unlessUnrunnable(async (): Promise<SuiteTrial> => {
    // A worktree is set up only once.
    await removeWorktrees(project, 'gate');
    const suite = await CombinedSuite.open(project, commit, scope);
    const baseline = await suite.baseline(commit);
    const summary = tally(baseline);
    const warnings = [
      ...suite.all.flatMap(({ tools }) => tools.warnings ?? []),
      ...baselineWarnings(baseline),
    ];
    const cause = whyUnusable(baseline);
    if (cause || !baseline.tests.some(passes)) {
      return { kind: 'unrunnable', cause: cause ?? ['No test passes.', ...warnings].join('\n') };
    }
    return { kind: 'working', suite, summary, warnings, unloaded: baseline.loadFailures };
  });
}

/** How many of one suite's test files do not load. */
function unloadedIn(trial: SuiteTrial, spec: SuiteSpec): number {
  if (trial.kind !== 'working' || trial.suite.leftOut.some(({ name }) => name === spec.name))
    return Infinity;
  return trial.unloaded.filter(({ path }) => path === '' || mayRun(spec, path, [spec])).length;
}

async function setupsOf({ project, commit }: Trial, spec: SuiteSpec): Promise<string[]> {
  const target = { ...project.target, subfolder: spec.folder };
  const setups = setupsFor(spec.language, await packageFiles({ ...project, target }, commit));
  return setups.map((command) => commandIn(project.target.subfolder, spec.folder, command));
}

/** Tries the suites with no set-up. Then each gets one set-up after another, until all its files load. */
async function findSetup(trial: Trial, specs: SuiteSpec[]): Promise<[SuiteTrial, LeftOut[]]> {
  const leftOut: LeftOut[] = [];
  let best = await trySuite(trial);
  let last = best;

  for (const spec of specs) {
    const kept = best.kind === 'working' ? best.suite.project.settings.setup_command : null;
    for (const command of await setupsOf(trial, spec)) {
      if (unloadedIn(best, spec) === 0) break;
      const setup_command = kept ? `${kept} && ${command}` : command;
      last = await trySuite({ ...trial, project: withSettings(trial.project, { setup_command }) });
      if (unloadedIn(last, spec) < unloadedIn(best, spec)) best = last;
      else {
        const output = last.kind === 'unrunnable' ? last.cause : '';
        const cause = causeIn(output, 'it does not help');
        leftOut.push({ key: 'setup_command', command, cause, output });
      }
    }
  }
  // The checks must not see what a set-up that is left out has installed.
  if (best !== last) await removeWorktrees(trial.project, 'gate');
  return [best, leftOut];
}

async function tryChecks(
  { commit, say }: Trial,
  suite: CombinedSuite,
  checks: Check[],
): Promise<[kept: string[], LeftOut[]]> {
  const kept: Check[] = [];
  const leftOut: LeftOut[] = [];
  for (const check of checks) {
    const { command, source, tools, unfit } = check;
    const isRun = (tool: string): boolean => kept.some((each) => each.tools.includes(tool));
    // CI may run one tool on several projects, but the other sources would only repeat it.
    const isSibling = /\.ya?ml$/.test(source) && kept.every((each) => each.source === source);
    if (tools.length > 0 && tools.every(isRun) && !isSibling) continue;

    if (!unfit) say(`Trying a check from ${source}: ${command}`);
    const failure = unfit ? { cause: unfit, output: '' } : await tryCheck(suite, commit, command);
    if (failure) leftOut.push({ key: 'check_command', command, ...failure });
    else kept.push(check);
  }
  return [kept.map(({ command }) => command), leftOut];
}

function noSuite(causes: string[]): Refusal {
  return new Refusal(
    [
      'no suite runs in a fresh checkout, so cih.yaml is not written.',
      ...causes,
      'Fix that, or give cih init --test-command, --setup-command or --target-repo; docs/runners.md says what it can run.',
    ].join('\n'),
  );
}

/** Finds the suites, their set-up and the checks, and tries each. Settings that are given stay. */
export async function survey(trial: Trial): Promise<Survey> {
  const { project, commit } = trial;
  const files = await packageFiles(project, commit);
  const found = await unlessUnrunnable(() => findSuites(project, commit));
  if ('cause' in found) throw noSuite([found.cause]);

  const { test_command, setup_command, check_command } = project.settings;
  const [best, setups] = await findSetup(trial, setup_command ? [] : found.specs);
  if (best.kind === 'unrunnable') {
    const tried = setups.map(({ command, output }) => `With ${command}: ${output}`);
    throw noSuite(redactorFor(project)([best.cause, ...tried]));
  }

  const { suite, summary } = best;
  const checks = check_command
    ? [{ command: check_command, source: 'your settings', tools: [], unfit: null }]
    : await findChecks(files);
  const [kept, failed] = await tryChecks(trial, suite, checks);
  return {
    suite: { runner: suite.name, summary },
    settings: { ...suite.project.settings, check_command: kept.join(' && ') || null },
    left_out: redactorFor(project)([...setups, ...failed]),
    not_covered: [
      ...redactorFor(project)(
        suite.leftOut.map(({ name, why }) => `${name} (${firstLine(why, 200)})`),
      ),
      ...(suite.all.some(({ spec }) => spec.name === 'pytest')
        ? await doctestsLeftOut(files, test_command)
        : []),
    ],
    warnings: [...best.warnings, ...(await repoWarnings(suite.project, commit))],
  };
}
