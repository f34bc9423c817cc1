import { join } from 'node:path';
import { failuresIn } from '../../rules/gate/compare.js';
import type { Outcomes, SuiteWarning } from '../../rules/gate/outcomes.js';
import { tailOf } from '../../rules/text.js';
import type { Project } from '../../schemas/project.js';
import type { Proof } from '../../schemas/verdict.js';
import { withLock } from '../../state/lock.js';
import { statePaths } from '../../state/paths.js';
import { readDisposable, store } from '../../system/files.js';
import type { Environment } from '../process/environment.js';
import type { Scope } from '../process/scope.js';
import { unlessUnrunnable } from './cannot-run.js';
import { checkBase } from './check.js';
import { proofsOf } from './proofs/index.js';
import { prioritize } from './slot-queue.js';
import { CombinedSuite } from './suites/combined.js';
import { gateLock } from './test-checkout.js';

const MOST_FAILING = 50;

/** What an agent should know of the suite at the commit that it starts from. */
export interface SuiteOverview {
  /** The variables that the suite's tools need, as found in the checkout at `root`. */
  env: Environment;
  root: string;
  /** The folders that a worktree gets its node_modules from, if not from the user. */
  installs?: string[];
  /** The sum of its tests' times, as far as the runner reports them. */
  seconds: number;
  failing: {
    tests: string[];
    /** How many more fail than are listed. */
    omitted: number;
    /** The end of what `check_command` prints, if it fails. */
    check: string | null;
  };
}

/** What the audit is told beyond that. It can be long, so it is stored apart. */
export interface SuiteMeasures {
  proofs: Proof[];
  failing: { id: string; file: string }[];
  warnings: SuiteWarning[];
  /** What `check_command` prints, whether it fails or not. */
  check: string;
}

interface Unexecuted {
  /** Globs for the files that were watched. */
  code: string[];
  files: NonNullable<Outcomes['unexecuted']>;
}

function fileFor({ stateDir }: Project, commit: string, kind = 'overview'): string {
  return join(statePaths(stateDir).cache, 'gate', `${kind}-${commit}`);
}

/** Outside `cache/gate`, which goes when a run ends: a resumed run does not measure it again. */
function unexecutedFile({ stateDir }: Project): string {
  return join(statePaths(stateDir).cache, 'unexecuted');
}

/** The source that the suite did not execute at the run's base; null if the runner cannot tell. */
export function readUnexecuted(project: Project): Promise<Unexecuted | null> {
  return readDisposable<Unexecuted>(unexecutedFile(project));
}

async function storeMeasures(
  suite: CombinedSuite,
  commit: string,
  baseline: Outcomes,
  check: string,
): Promise<void> {
  const failing = new Set(failuresIn(baseline));
  const measures: SuiteMeasures = {
    proofs: proofsOf(suite.all),
    failing: baseline.tests.flatMap(({ id, file }) => (failing.has(id) ? { id, file } : [])),
    warnings: baseline.warnings ?? [],
    check,
  };
  await store(fileFor(suite.project, commit, 'measures'), measures);
  if (!baseline.unexecuted) return;
  const unexecuted: Unexecuted = {
    code: suite.all.flatMap(({ tools, runner }) =>
      tools.givesCoverage ? runner.conventions.code : [],
    ),
    files: baseline.unexecuted,
  };
  await store(unexecutedFile(suite.project), unexecuted);
}

/** Its runs are those that the gate needs anyway, and are cached. */
export async function storeOverview(suite: CombinedSuite, commit: string): Promise<SuiteOverview> {
  const baseline = await suite.baseline(commit);
  const check = await checkBase(suite, commit);
  const tests = failuresIn(baseline);
  const [first, second] = suite.all;
  // What the suite found as it opened saves a checkout.
  const tools =
    second || (await first.environments.folderFor(commit))
      ? await suite.at(commit, async ({ root }, env) => ({ env, root }))
      : { env: first.tools.env ?? {}, root: first.root };
  const overview = {
    ...tools,
    installs: await suite.installsFor(commit),
    seconds: baseline.tests.reduce((sum, { seconds = 0 }) => sum + seconds, 0),
    failing: {
      tests: tests.slice(0, MOST_FAILING),
      omitted: Math.max(0, tests.length - MOST_FAILING),
      check: check?.ending === 'failed' ? tailOf(check.output, 3000) : null,
    },
  };
  await storeMeasures(suite, commit, baseline, check?.output ?? '');
  await store(fileFor(suite.project, commit), overview);
  return overview;
}

/** Null if the suite cannot run there, which the gate will report. */
export function suiteOverview(
  project: Project,
  commit: string,
  scope: Scope,
): Promise<SuiteOverview | null> {
  const read = async (): Promise<SuiteOverview | null> => {
    const stored = await readDisposable<SuiteOverview>(fileFor(project, commit));
    if (stored) return stored;

    const urgent = { ...scope };
    prioritize(urgent);
    const made = await unlessUnrunnable(async () =>
      storeOverview(await CombinedSuite.open(project, commit, urgent), commit),
    );
    return 'kind' in made ? null : made;
  };
  return withLock(gateLock(project, `overview-${commit}`), read, scope.signal);
}

/** Null if the suite cannot run there. */
export async function suiteMeasures(
  project: Project,
  commit: string,
  scope: Scope,
): Promise<SuiteMeasures | null> {
  await suiteOverview(project, commit, scope);
  return readDisposable<SuiteMeasures>(fileFor(project, commit, 'measures'));
}
