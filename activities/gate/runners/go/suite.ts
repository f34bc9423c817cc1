import { join } from 'node:path';
import { quote } from 'shell-quote';
import type { Outcomes, TestStatus } from '../../../../rules/gate/outcomes.js';
import { type ProcessResult, shell } from '../../../process/run.js';
import { outputTail } from '../../launch.js';
import { readable, withDistinctIds } from '../reported.js';
import type { SuiteRequest, SuiteResult, TestCheckout } from '../runner.js';
import { ToolTimer } from '../tool-timer.js';
import type { GoCommand } from './command.js';
import { GoEvents } from './events.js';
import { filesOfTests, listPackages } from './packages.js';
import { type PackageProgress, recordRun } from './progress.js';

// The last of a flag wins. A count turns off go's cache of results, and cih times tests itself.
const FLAGS = ['-json', '-count=1', '-failfast=false', '-timeout=0'];

function commandFor(
  { go, flags, skip }: GoCommand,
  batch: PackageProgress[],
  checkout: TestCheckout,
): string {
  const names = batch.flatMap(({ finished }) => finished.map(({ name }) => name));
  const pattern = `'^(${names.join('|')})$'${skip ? `'|'${skip}` : ''}`;
  const skips = names.length > 0 ? [`-skip=${pattern}`] : [];
  const folders = batch.map(({ folder }) => join(checkout.root, folder));
  return [go, 'test', ...flags, ...FLAGS, ...skips, quote(folders)].join(' ');
}

async function attempt(
  command: string,
  hangSeconds: number,
  toolTimer: ToolTimer,
  checkout: TestCheckout,
): Promise<{ events: GoEvents; ran: ProcessResult }> {
  const events = new GoEvents();
  const onLine = (line: string): void => {
    if (events.take(line)) toolTimer.silent = 0;
  };
  const spec = { argv: shell(command), tailBytes: 2000, onLine };
  const { ran } = await toolTimer.launch(checkout, spec, async () => {
    // While no package is running, go is compiling, which only the time-out bounds.
    const states = [...events.packages.values()].map(({ state }) => state);
    if (!states.includes('running')) toolTimer.silent = 0;
    return toolTimer.silent >= hangSeconds ? 'hang' : null;
  });
  return { events, ran };
}

async function outcomesOf(packages: PackageProgress[], checkout: TestCheckout): Promise<Outcomes> {
  const outcomes: Outcomes = { tests: [], loadFailures: [], testFiles: [] };
  for (const progress of packages) {
    const { importPath, folder, testFiles, finished, failure, complaint } = progress;
    const files = await filesOfTests(progress, checkout);
    outcomes.testFiles.push(...new Set(files.values()));

    for (const { name, state, output, seconds } of finished) {
      const id = `${importPath}.${name}`;
      const file = files.get(name) ?? testFiles[0] ?? '';
      const message = state === 'passed' ? undefined : readable(output, checkout);
      outcomes.tests.push({ id, file, status: state as TestStatus, seconds, message });
    }
    if (failure !== undefined) {
      // By file, since the folder also holds other packages.
      const paths = testFiles.length > 0 ? testFiles : [folder];
      outcomes.loadFailures.push(
        ...paths.map((path) => ({ path, message: readable(failure, checkout) })),
      );
    }
    if (complaint !== undefined) outcomes.complaint ??= readable(complaint, checkout);
  }
  return { ...outcomes, tests: withDistinctIds(outcomes.tests) };
}

/** Runs to the end: after a panic or a hang, a package runs again without the tests that have ended. */
export async function runSuite(
  command: GoCommand,
  request: SuiteRequest,
  checkout: TestCheckout,
): Promise<SuiteResult> {
  const listed = await listPackages(command, request.timeoutSeconds, checkout);
  if ('cause' in listed) return { kind: 'error', cause: readable(listed.cause, checkout) };

  const wanted = request.only?.files ?? [];
  const packages: PackageProgress[] = listed
    .filter(
      ({ testFiles }) => wanted.length === 0 || testFiles.some((file) => wanted.includes(file)),
    )
    .map((each) => ({ ...each, finished: [] }));

  const toolTimer = new ToolTimer(request.timeoutSeconds);
  const queue = [packages];
  for (const batch of queue) {
    if (batch.length === 0) continue;
    const line = commandFor(command, batch, checkout);
    const { events, ran } = await attempt(line, request.hangSeconds, toolTimer, checkout);
    if (ran.ending === 'timeout') {
      return { kind: 'timeout', cause: `the time ran out\n${readable(ran.stderr, checkout)}` };
    }
    if (events.packages.size === 0 && !/\[(build|setup) failed\]/.test(ran.stdout)) {
      const output = readable(outputTail(ran), checkout);
      return { kind: 'error', cause: `no test was started\n${output}` };
    }

    const again = batch.filter((each) =>
      recordRun(each, events.packages.get(each.importPath), ran),
    );
    // A list of tests to skip holds for one package only.
    queue.push(again.filter(({ finished }) => finished.length === 0));
    queue.push(...again.filter(({ finished }) => finished.length > 0).map((each) => [each]));
  }
  return { kind: 'complete', ...(await outcomesOf(packages, checkout)) };
}
