import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { fails, type Outcomes, testFinder } from '../../../../rules/gate/outcomes.js';
import { groupBy } from '../../../../rules/group-by.js';
import type { TestsNamed } from '../../probes/results.js';
import { withProbes } from '../../probes/toolchain.js';
import { CALLERS_VARIABLE } from '../../syntax/rust/probing.js';
import { readable } from '../reported.js';
import type { Selection, SuiteRequest, SuiteResult, TestCheckout, Toolchain } from '../runner.js';
import { ToolTimer } from '../tool-timer.js';
import { buildVariables, withBuildFolder, withoutUnbuilt } from './build-folder.js';
import type { CargoCommand } from './command.js';
import { jobsFor } from './ids.js';
import { IN_A_DOCTEST, outcomesOf } from './outcomes.js';
import { NoOutcomes, Session, type Setting } from './session.js';
import { readWorkspace, type Workspace } from './workspace.js';

const MOST_CALLERS = 10_000;

/** They keep the output readable, whatever the user's settings, and snapshots as they are. */
const VARIABLES = {
  ...{ CARGO_TERM_QUIET: 'false', CARGO_TERM_VERBOSE: 'false', CARGO_TERM_COLOR: 'never' },
  ...{ CARGO_TERM_PROGRESS_WHEN: 'never', RUST_TEST_NOCAPTURE: '0', INSTA_UPDATE: 'no' },
};

/** What a run leaves for making sense of its probes. */
interface Traces {
  workspace: Workspace;
  folders: Set<string>;
  callers: [caller: string, id: string][];
}
const traces = new WeakMap<TestCheckout, Traces>();

async function runOnce(only: Selection | null, setting: Setting): Promise<Outcomes> {
  const { workspace, checkout } = setting;
  const session = new Session(setting);
  const files = only?.files ?? [];
  // The names go to every target of one start, and doctests take a start of their own.
  const batches = groupBy(
    only ? jobsFor(workspace, only) : [],
    ({ target, names }) => `${target.kind === 'doc'} ${names === null}`,
  );
  if (files.length === 0) await session.runAll();
  for (const jobs of batches.values()) await session.runSome(jobs);

  const { callers, ...outcomes } = await outcomesOf(session, setting);
  traces.set(
    checkout,
    traces.get(checkout) ?? { workspace, folders: session.buildFolders, callers },
  );
  const known = workspace.targets.flatMap(({ modules }) => modules.map(({ file }) => file));
  const message = 'no crate has this file among its modules';
  const strays = files
    .filter((file) => file.endsWith('.rs') && !known.includes(file))
    .filter((file) => existsSync(join(checkout.root, file)))
    .map((path) => ({ path, message }));
  return { ...outcomes, loadFailures: [...outcomes.loadFailures, ...strays] };
}

/** A second run needs no build. A test keeps the worse of its two outcomes. */
async function withRepeat({ only, repeat }: SuiteRequest, setting: Setting): Promise<Outcomes> {
  const first = await runOnce(only, setting);
  if (!repeat) return first;
  const again = first.tests.filter((test) => repeat === 'all' || fails(test));
  const files = [...new Set(again.map(({ file }) => file))];
  const ids = again.map(({ id }) => id);
  const second = again.length > 0 ? await runOnce({ files, ids }, setting) : first;
  const find = testFinder(second);
  const differing = again.filter((test) => find(test).status !== test.status);
  const tests = first.tests.map((test) =>
    differing.includes(test) && !fails(test) ? { ...test, status: 'failed' as const } : test,
  );
  return { ...first, tests, repeated: differing.length > 0 ? 'different' : 'same' };
}

async function runSuite(
  command: CargoCommand,
  request: SuiteRequest,
  checkout: TestCheckout,
): Promise<SuiteResult> {
  const workspace = await readWorkspace(command, checkout);
  if ('cause' in workspace) return { kind: 'error', cause: readable(workspace.cause, checkout) };

  const { only, hungBefore, survey } = request;
  const allHung = only?.ids?.every((id) => hungBefore?.ids.includes(id));
  const setting: Setting = {
    ...{ command, workspace, checkout },
    env: {
      ...{ ...VARIABLES, ...buildVariables(checkout) },
      [CALLERS_VARIABLE]: String(survey ? 1 : MOST_CALLERS),
    },
    timer: new ToolTimer(request.timeoutSeconds),
    hangSeconds: (allHung && hungBefore?.seconds) || request.hangSeconds,
  };
  try {
    const outcomes = await withBuildFolder(checkout, workspace, () => withRepeat(request, setting));
    return { kind: 'complete', ...outcomes };
  } catch (error) {
    if (!(error instanceof NoOutcomes)) throw error;
    return { ...error.result, cause: readable(error.result.cause, checkout) };
  }
}

function testsNamedIn({ tests }: Outcomes, checkout: TestCheckout): TestsNamed {
  const byId = groupBy(tests, ({ id }) => id);
  const named = groupBy(traces.get(checkout)?.callers ?? [], ([caller]) => caller);
  return (caller) => {
    const key = caller.startsWith(`${IN_A_DOCTEST} `) ? IN_A_DOCTEST : caller;
    return named.get(key)?.flatMap(([, id]) => byId.get(id) ?? []) ?? [];
  };
}

export function cargoToolchain(command: CargoCommand, tools: Omit<Toolchain, 'run'>): Toolchain {
  const probed = withProbes(
    { ...tools, run: (request, checkout) => runSuite(command, request, checkout) },
    testsNamedIn,
  );
  async function run(request: SuiteRequest, checkout: TestCheckout): Promise<SuiteResult> {
    // File times may lag behind the clock.
    const since = Date.now() - 20;
    traces.delete(checkout);
    const result = await probed.run(request, checkout);
    const left = traces.get(checkout);
    if (result.kind !== 'complete' || !result.unwatched || request.only || !left) return result;
    return withoutUnbuilt(result, { ...left, since }, checkout);
  }
  return { ...probed, run };
}
