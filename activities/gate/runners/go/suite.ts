import { join } from 'node:path';
import { quote } from 'shell-quote';
import { awakeTimer } from '../../../process/awake-timer.js';
import { type ProcessResult, shell } from '../../../process/run.js';
import { launch, outputTail } from '../../launch.js';
import { withDeadline } from '../deadline.js';
import { readable, withDistinctIds } from '../reported.js';
import type { Outcomes, SuiteRequest, SuiteResult, TestCheckout, TestStatus } from '../runner.js';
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
  { hangSeconds, timeoutSeconds }: SuiteRequest,
  deadline: AbortSignal,
  checkout: TestCheckout,
): Promise<{ events: GoEvents; ran: ProcessResult }> {
  const events = new GoEvents();
  const stop = new AbortController();
  // While no package is running, go is compiling, which only the time-out bounds.
  const expire = (): void => {
    if ([...events.packages.values()].some(({ state }) => state === 'running')) stop.abort();
    else stall = awakeTimer(hangSeconds, expire);
  };
  let stall = awakeTimer(hangSeconds, expire);
  try {
    const ran = await launch(checkout, {
      argv: shell(command),
      timeoutSeconds,
      stop: AbortSignal.any([stop.signal, deadline]),
      tailBytes: 2000,
      onLine: (line) => events.take(line) && stall.restart(),
    });
    return { events, ran };
  } finally {
    stall.cancel();
  }
}

async function outcomesOf(packages: PackageProgress[], checkout: TestCheckout): Promise<Outcomes> {
  const outcomes: Outcomes = { tests: [], loadFailures: [], testFiles: [] };
  for (const progress of packages) {
    const { importPath, folder, testFiles, finished, failure, complaint } = progress;
    const files = await filesOfTests(progress, checkout);
    outcomes.testFiles.push(...new Set(files.values()));

    for (const { name, state, output, seconds } of finished) {
      const why = state === 'passed' ? {} : { message: readable(output, checkout) };
      const file = files.get(name) ?? testFiles[0] ?? '';
      outcomes.tests.push({
        id: `${importPath}.${name}`,
        file,
        status: state as TestStatus,
        seconds,
        ...why,
      });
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

  return withDeadline(request.timeoutSeconds, async (deadline) => {
    const queue = [packages];
    for (let batch = queue.shift(); batch; batch = queue.shift()) {
      if (batch.length === 0) continue;
      const line = commandFor(command, batch, checkout);
      const { events, ran } = await attempt(line, request, deadline, checkout);
      if (deadline.aborted || ran.ending === 'timeout') {
        return { kind: 'timeout', cause: `the time ran out\n${readable(ran.stderr, checkout)}` };
      }
      if (events.packages.size === 0 && !/\[(build|setup) failed\]/.test(ran.stdout)) {
        return {
          kind: 'error',
          cause: `no test was started\n${readable(outputTail(ran), checkout)}`,
        };
      }

      const ending = { stalled: ran.ending === 'stopped', stderr: ran.stderr };
      const again = batch.filter((each) =>
        recordRun(each, events.packages.get(each.importPath), ending),
      );
      // A list of tests to skip holds for one package only.
      queue.push(again.filter(({ finished }) => finished.length === 0));
      queue.push(...again.filter(({ finished }) => finished.length > 0).map((each) => [each]));
    }
    return { kind: 'complete', ...(await outcomesOf(packages, checkout)) };
  });
}
