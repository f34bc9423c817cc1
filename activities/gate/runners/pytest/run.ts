import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { timeoutAfterHang } from '../../../../rules/gate/timeouts.js';
import type { Environment } from '../../../process/environment.js';
import { type ProcessResult, shell } from '../../../process/run.js';
import { launch, outputTail } from '../../launch.js';
import type { SuiteRequest, SuiteResult, TestCheckout } from '../runner.js';
import { removeBytecode } from './environment.js';
import { PytestLog } from './run-log.js';
import { type Trouble, watch } from './watch.js';

const MOST_RESTARTS = 30;
/** Below this many tests, starting xdist's workers costs more than it saves. */
const FEW_TESTS = 50;

export interface PytestInvocation {
  command: string;
  env: Environment;
}

async function writePlans(
  journal: PytestLog,
  request: SuiteRequest,
  site: TestCheckout,
): Promise<Environment> {
  const { only, watch: lines, mutant } = request;
  const [plan, probes] = [join(site.scratch, 'plan'), join(site.scratch, 'probes')];
  const selection = {
    files: only?.files.length ? only.files : null,
    ids: only?.ids ?? null,
    serial: (only?.ids?.length ?? Infinity) < FEW_TESTS,
    done: [...journal.tests.keys()],
    unloadable: [...journal.loadFailures.keys()],
  };
  const places = { journal: journal.path, cwd: site.cwd, scratch: site.scratch };
  await writeFile(plan, JSON.stringify({ ...places, ...selection }));
  await writeFile(
    probes,
    JSON.stringify({ ...places, watch: lines ?? {}, mutant: mutant ?? null }),
  );

  return {
    PYTEST_PLUGINS: ['cih_gate.plugin', process.env.PYTEST_PLUGINS].filter(Boolean).join(','),
    CIH_PYTEST_PLAN: plan,
    CIH_PYTHON_PROBES: lines || mutant ? probes : '',
    CIH_PYTHON_TEST: '',
  };
}

async function attempt(
  pytest: PytestInvocation,
  journal: PytestLog,
  request: SuiteRequest,
  site: TestCheckout,
) {
  await removeBytecode(site.root);
  const env = { ...pytest.env, ...(await writePlans(journal, request, site)) };
  journal.stage = 'starting';
  journal.finished = false;

  const over = new AbortController();
  const isLastStep = site.project.settings.test_command === null;
  const watching = watch(journal, request, over.signal, isLastStep).finally(() => over.abort());
  const spec = { argv: shell(pytest.command), env, timeoutSeconds: Infinity, stop: over.signal };
  const running = launch(site, spec).finally(() => over.abort());
  await Promise.allSettled([watching, running]);

  const [trouble, result] = [await watching, await running];
  await journal.catchUp();
  return { trouble, result };
}

/** Marks whatever was running when pytest stopped. */
function blame(journal: PytestLog, trouble: Trouble | null, result: ProcessResult): void {
  const ending = result.signal ?? `status ${result.exitCode}`;
  const message =
    trouble?.kind === 'hang'
      ? `hung: it did not end in ${Math.round(trouble.seconds)} seconds`
      : trouble?.kind === 'memory'
        ? "crashed: it took over half of the machine's memory"
        : `crashed: pytest stopped in the middle of it, with ${ending}\n${outputTail(result, 1500)}`;

  for (const { id, file } of journal.busy.values()) {
    const status = trouble?.kind === 'hang' ? 'hung' : 'crashed';
    if (id === null) journal.loadFailures.set(file, { path: file, message });
    else journal.record({ id, file, status, message });
  }
  journal.busy.clear();
}

function outcomesIn(journal: PytestLog, request: SuiteRequest, last: ProcessResult): SuiteResult {
  const [stray] = journal.strays;
  if (stray) {
    const cause = `the tests imported ${stray}, which is outside the tree under test. Look for an absolute path in the test settings, or install the package in each checkout with setup_command.`;
    return { kind: 'error', cause };
  }
  const said = last.stdout.split('\n').findLast((line) => /\b(FAIL|ERROR)/.test(line));
  return {
    kind: 'complete',
    tests: [...journal.tests.values()],
    loadFailures: [...journal.loadFailures.values()],
    testFiles: [...journal.testFiles],
    coverage: request.watch && journal.probed ? journal.coverage : undefined,
    complaint: journal.complains ? (said ?? 'pytest exits with status 1').trim() : undefined,
  };
}

function didNotRun(command: string, journal: PytestLog, result: ProcessResult): SuiteResult {
  const how =
    journal.stage === 'starting' && result.exitCode === 0
      ? 'ran no pytest that reported to cih; it must pass on PYTHONPATH, PYTEST_PLUGINS and CIH_*'
      : `ended with ${result.signal ?? `status ${result.exitCode}`} before any test ran`;
  return { kind: 'error', cause: `"${command}" ${how}.\n${outputTail(result)}`.trim() };
}

/** Starts pytest again after each hang or crash, on the tests that are left. */
export async function runPytest(
  pytest: PytestInvocation,
  asked: SuiteRequest,
  site: TestCheckout,
): Promise<SuiteResult> {
  const journal = new PytestLog(join(site.scratch, 'journal'));
  const settled = (): number => journal.tests.size + journal.loadFailures.size;
  let request = asked;

  for (let restarts = 0; ; restarts++) {
    const before = settled();
    const { trouble, result } = await attempt(pytest, journal, request, site);
    const blameless = trouble?.kind === 'hang' && journal.busy.size === 0;
    if (trouble?.kind === 'timeout' || (blameless && journal.stage !== 'planned')) {
      const cause = `"${pytest.command}" took more than ${asked.timeoutSeconds} seconds (test_timeout).`;
      return { kind: 'timeout', cause };
    }

    blame(journal, trouble, result);
    const reachedTheEnd = journal.stage === 'planned' && journal.remaining().length === 0;
    if (reachedTheEnd) return outcomesIn(journal, asked, result);
    if (settled() === before || restarts === MOST_RESTARTS) {
      const gotSomewhere = journal.tests.size > 0 || journal.loadFailures.size > 0;
      if (!gotSomewhere) return didNotRun(pytest.command, journal, result);
      return outcomesIn(journal, asked, result);
    }

    if (trouble?.kind === 'hang') {
      const slowest = [...journal.tests.values()].reduce(
        (most, { seconds = 0 }) => Math.max(most, seconds),
        0,
      );
      request = { ...asked, hangSeconds: timeoutAfterHang(asked.hangSeconds, slowest) };
    }
  }
}
