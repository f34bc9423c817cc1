import { join } from 'node:path';
import { quote } from 'shell-quote';
import type { Outcomes, TestStatus } from '../../../../rules/gate/outcomes.js';
import { groupBy } from '../../../../rules/group-by.js';
import { type ProcessResult, shell } from '../../../process/run.js';
import { outputTail } from '../../launch.js';
import { constructs } from '../../syntax/go/constructs.js';
import { readable, withDistinctIds } from '../reported.js';
import type { Selection, SuiteRequest, SuiteResult, TestCheckout } from '../runner.js';
import { ToolTimer } from '../tool-timer.js';
import type { GoCommand } from './command.js';
import { GoEvents } from './events.js';
import { filesOfTests, type GoPackage, listPackages, notBuilt } from './packages.js';
import { hasMoreToRun, type PackageProgress, recordRun } from './progress.js';
import { compareSessions, repeatFlag, worstOf } from './repeat.js';
import { dropUncompiled } from './uncompiled.js';

// The last of a flag wins. A count turns off go's cache of results, and cih times tests itself.
const FLAGS = ['-json', '-count=1', '-failfast=false', '-timeout=0'];
/** More names than this could be too long for a command line. */
const MOST_SELECTED = 1000;

function hasFlag({ flags }: GoCommand, name: string): boolean {
  return flags.some((flag) => flag.replace(/^-+/, '').startsWith(`${name}=`));
}

function commandFor(
  command: GoCommand,
  extra: string[],
  batch: PackageProgress[],
  checkout: TestCheckout,
): string {
  const { go, flags, skip } = command;
  const exactly = (names: string[]): string => `'^(${[...new Set(names)].join('|')})$'`;
  const ended = batch.flatMap(({ finished }) => finished.map(({ name }) => name));
  const wanted = batch.flatMap((each) => each.wanted ?? []);
  const selects =
    batch.every((each) => each.wanted) &&
    wanted.length <= MOST_SELECTED &&
    !hasFlag(command, 'run');
  // The compiler stops at ten errors, and each round costs a start.
  const hasManyErrors = batch.some(({ dropped }) =>
    dropped.some(({ message }) => message.includes('too many errors')),
  );
  return [
    ...[go, 'test', ...(hasManyErrors ? ['-gcflags=-e'] : []), ...flags, ...FLAGS, ...extra],
    ...(selects ? [`-run=${exactly(wanted)}`] : []),
    ...(ended.length > 0 ? [`-skip=${exactly(ended)}${skip ? `'|'${skip}` : ''}`] : []),
    quote(batch.map(({ folder }) => join(checkout.root, folder))),
  ].join(' ');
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

function outcomesOf(packages: PackageProgress[], checkout: TestCheckout): Outcomes {
  const outcomes: Outcomes = { tests: [], loadFailures: [], testFiles: [] };
  for (const progress of packages) {
    const { importPath, folder, testFiles, homes, finished, dropped, failure, complaint } =
      progress;
    outcomes.testFiles.push(...new Set(homes.values()));

    for (const { name, state, output, seconds, panicked } of finished.map(worstOf)) {
      outcomes.tests.push({
        id: `${importPath}.${name}`,
        file: homes.get(name) ?? testFiles[0] ?? '',
        status: state as TestStatus,
        seconds,
        message: state === 'passed' ? undefined : readable(output, checkout),
        assertion: (state === 'failed' && !panicked) || undefined,
      });
    }
    // By file, since the folder also holds other packages.
    const paths = testFiles.length > 0 ? testFiles : [folder];
    const failures = [
      ...dropped,
      ...(failure === undefined ? [] : paths.map((path) => ({ path, message: failure }))),
    ];
    for (const [path, own] of groupBy(failures, ({ path }) => path)) {
      const message = readable(own.map(({ message }) => message).join('\n'), checkout);
      outcomes.loadFailures.push({ path, message });
    }
    if (complaint !== undefined) outcomes.complaint ??= readable(complaint, checkout);
  }
  return { ...outcomes, tests: withDistinctIds(outcomes.tests) };
}

async function selected(
  listed: GoPackage[],
  only: Selection | null,
  checkout: TestCheckout,
): Promise<PackageProgress[]> {
  const isWanted = (file: string): boolean => !only?.files.length || only.files.includes(file);
  const names = new Set(only?.ids?.map(constructs.testName));
  const packages: PackageProgress[] = [];
  for (const each of listed.filter(
    ({ testFiles }) => !only?.files.length || testFiles.some(isWanted),
  )) {
    const homes = await filesOfTests(each, checkout);
    // With no name left to ask for, the question is whether the files compile.
    const wanted = [...homes]
      .filter(([name, file]) => isWanted(file) && (names.size === 0 || names.has(name)))
      .map(([name]) => name);
    packages.push({
      ...each,
      homes,
      wanted: only && wanted.length > 0 ? wanted : null,
      finished: [],
      dropped: [],
    });
  }
  return packages;
}

/**
 * Runs to the end: after a panic or a hang, a package runs again without the tests that have ended,
 * and after a compile error without those that have it.
 */
export async function runSuite(
  command: GoCommand,
  request: SuiteRequest,
  checkout: TestCheckout,
): Promise<SuiteResult> {
  const listed = await listPackages(command, request.timeoutSeconds, checkout);
  if ('cause' in listed) return { kind: 'error', cause: readable(listed.cause, checkout) };
  const packages = await selected(listed, request.only, checkout);
  const repeat = hasFlag(command, 'exec') ? undefined : request.repeat;
  const extra = [
    ...(repeat ? [await repeatFlag(repeat, checkout)] : []),
    ...(request.mutant ? ['-vet=off'] : []),
  ];

  const toolTimer = new ToolTimer(request.timeoutSeconds);
  const queue = [packages];
  for (const batch of queue) {
    if (batch.length === 0) continue;
    const line = commandFor(command, extra, batch, checkout);
    const { events, ran } = await attempt(line, request.hangSeconds, toolTimer, checkout);
    if (ran.ending === 'timeout') {
      return { kind: 'timeout', cause: `the time ran out\n${readable(ran.stderr, checkout)}` };
    }
    if (events.packages.size === 0 && !/\[(build|setup) failed\]/.test(ran.stdout)) {
      const output = readable(outputTail(ran), checkout);
      return { kind: 'error', cause: `no test was started\n${output}` };
    }

    const again: PackageProgress[] = [];
    for (const each of batch) {
      const isCutShort = recordRun(each, events.packages.get(each.importPath), ran);
      const report = /\[(build|setup) failed\]/.test(each.failure + ran.stdout) ? each.failure : '';
      const dropped = await dropUncompiled(report ?? '', each.testFiles, checkout);
      each.dropped.push(...dropped);
      if (dropped.length > 0) each.failure = undefined;
      if ((isCutShort || dropped.length > 0) && hasMoreToRun(each)) again.push(each);
    }
    // A list of tests to skip holds for one package only.
    queue.push(again.filter(({ finished }) => finished.length === 0));
    queue.push(...again.filter(({ finished }) => finished.length > 0).map((each) => [each]));
  }

  const unbuilt = notBuilt(Object.keys(request.watch ?? {}), listed, command, checkout);
  return {
    kind: 'complete',
    ...outcomesOf(packages, checkout),
    repeated:
      repeat === 'failed'
        ? compareSessions(packages.flatMap(({ finished }) => finished))
        : undefined,
    unwatched: unbuilt.map((path) => ({ path, lines: null, why: 'not-built' })),
  };
}
