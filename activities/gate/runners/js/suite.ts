import { randomUUID } from 'node:crypto';
import { cp, writeFile } from 'node:fs/promises';
import { join, relative } from 'node:path';
import type { TestOutcome } from '../../../../rules/gate/outcomes.js';
import { packageFile } from '../../../../system/paths.js';
import type { Environment } from '../../../process/environment.js';
import { type ProcessResult, shell } from '../../../process/run.js';
import { outputTail } from '../../launch.js';
import { readable, withDistinctIds } from '../reported.js';
import type { SuiteRequest, SuiteResult, TestCheckout } from '../runner.js';
import { ToolTimer } from '../tool-timer.js';
import { selectedNames } from './ids.js';
import { type FileResult, JsRunLog } from './run-log.js';

/** An open handle can keep the tool alive for ever after its last test. */
const LINGER_SECONDS = 5;

/** What one start of the tool is to do. The reporters read it too. Paths are absolute. */
export interface Plan {
  /** Empty for all. A file that was compiled is there in both forms. */
  files: string[];
  compiled: boolean;
  /** The tests to run in those files; null for all. */
  names: string[] | null;
  /** Files that have their result from an earlier start, and those of them that did not load. */
  finished: string[];
  broken: string[];
  probed: boolean;
  repeat: boolean;
  /** The folder of the reporters. */
  reporters: string;
}

export interface JsInvocation {
  env: Environment;
  command(plan: Plan): string;
  /** For a tool whose reporter is not told which files will run, and cannot leave any out. */
  listFiles?(checkout: TestCheckout): Promise<string[]>;
}

/** For each file that a build compiled, its source. */
export type Sources = Map<string, string>;

/** The starts of the tool that one request takes. */
class SuiteRun {
  private readonly toolTimer: ToolTimer;
  private readonly results = new Map<string, FileResult>();
  private readonly complaints = new Set<string>();
  private firstRound: FileResult[] | null = null;

  constructor(
    private readonly invocation: JsInvocation,
    private readonly request: SuiteRequest,
    private readonly checkout: TestCheckout,
    private readonly sources: Sources,
    private readonly shared: Pick<Plan, 'names' | 'reporters'>,
  ) {
    this.toolTimer = new ToolTimer(request.timeoutSeconds);
  }

  /** A file that hangs or crashes fails as a whole, and those that it held up are run again. */
  async run(): Promise<SuiteResult> {
    const { results, checkout } = this;
    const queue = [this.request.only?.files ?? []];
    for (const batch of queue) {
      const { log, ran } = await this.start(batch, queue.length === 1);
      const output = readable(outputTail(ran), checkout);
      if (ran.ending === 'timeout')
        return { kind: 'timeout', cause: `the time ran out\n${output}` };

      if (log.running.length + log.finished.length + results.size === 0) {
        if (ran.exitCode !== 0)
          return { kind: 'error', cause: `no test was started\n${log.complaint}${output}` };
        if (!log.ended && !log.planned)
          return { kind: 'error', cause: `the command ended before it ran any test\n${output}` };
      }
      for (const [file, result] of log.finished) results.set(file, result);
      this.firstRound ??= log.firstRound;
      queue.push(...(await this.leftOver(batch, log, ran)));
    }
    return this.outcomes();
  }

  private plan(batch: string[], isFirst: boolean): Plan {
    const { root } = this.checkout;
    const absolute = (files: string[]): string[] => {
      const built = [...this.sources].filter(([, source]) => files.includes(source));
      return [...files, ...built.map(([file]) => file)].map((file) => join(root, file));
    };
    const finished = [...this.results.keys()];
    return {
      ...this.shared,
      files: absolute(batch),
      compiled: this.sources.size > 0,
      finished: absolute(finished),
      broken: absolute(finished.filter((file) => this.results.get(file)?.loadFailures.length)),
      probed: this.request.watch !== undefined,
      repeat: isFirst && this.request.repeat !== undefined,
    };
  }

  private async start(batch: string[], isFirst: boolean) {
    const { checkout, toolTimer, invocation } = this;
    const log = new JsRunLog(join(checkout.scratch, `log-${randomUUID()}`), checkout, (path) => {
      const file = relative(checkout.root, path);
      return this.sources.get(file) ?? file;
    });
    const plan = this.plan(batch, isFirst);
    await writeFile(`${log.path}.plan`, JSON.stringify(plan), { flag: 'wx' });

    const env = { ...invocation.env, CIH_JOURNAL: log.path };
    const spec = { argv: shell(invocation.command(plan)), env };
    const { ran } = await toolTimer.launch(checkout, spec, async () => {
      if (await log.catchUp()) toolTimer.silent = 0;
      if (log.ended) return toolTimer.silent >= LINGER_SECONDS ? 'lingers' : null;
      // A build or global set-up is bounded by the time-out alone.
      return log.running.length > 0 && toolTimer.silent >= this.request.hangSeconds ? 'hang' : null;
    });
    await log.catchUp();
    return { log, ran };
  }

  /** The files that a start should have run; null if unknown. A tool that ended left none out. */
  private async plannedFiles(batch: string[], log: JsRunLog): Promise<string[] | null> {
    if (log.planned || log.ended) return log.planned ?? [];
    return batch.length > 0 ? batch : ((await this.invocation.listFiles?.(this.checkout)) ?? null);
  }

  /** Fails the files that are to blame for a start that ended early, and gives the next batches. */
  private async leftOver(batch: string[], log: JsRunLog, ran: ProcessResult): Promise<string[][]> {
    const planned = await this.plannedFiles(batch, log);
    const unfinished = [...new Set([...log.running, ...(planned ?? [])])].filter(
      (file) => !this.results.has(file),
    );
    if (unfinished.length === 0) {
      if (log.complaint) this.complaints.add(log.complaint);
      return [];
    }

    const suspects = unfinished.filter((file) => log.running.includes(file));
    const toIsolate = suspects.length > 0 ? suspects : unfinished.slice(0, 1);
    const rest = unfinished.filter((file) => !toIsolate.includes(file));
    const next = planned === null || rest.length > 0 ? [rest] : [];
    const stalled = ran.ending === 'stopped' && !log.ended;
    // A crash takes other files down with it, so each suspect gets a run of its own.
    if (batch.length !== 1 && !stalled && suspects.length !== 1)
      return [...toIsolate.map((file) => [file]), ...next];

    const summary = stalled
      ? `hung: no test in the file ended for ${Math.round(this.request.hangSeconds)} seconds`
      : 'crashed: the process ended before the tests in the file did';
    const message = readable(`${summary}\n${outputTail(ran, 2000)}`, this.checkout);
    for (const path of toIsolate)
      this.results.set(path, { tests: [], loadFailures: [{ path, message }] });
    return next;
  }

  private outcomes(): SuiteResult {
    const { complaints, firstRound, request } = this;
    const files = [...this.results]
      .filter(([, { tests, loadFailures }]) => tests.length + loadFailures.length > 0)
      .sort(([a], [b]) => (a < b ? -1 : 1));
    const results = files.map(([, result]) => result);
    const isSame = firstRound && endings(firstRound) === endings(results);
    const tests = results
      .flatMap((result) => result.tests)
      .map((test) => (failedIn(test, request.mutant?.path) ? { ...test, assertion: false } : test));
    return {
      kind: 'complete',
      // A test that failed in either round has failed.
      tests: withDistinctIds(tests).map(worseOf(firstRound ?? [])),
      loadFailures: results.flatMap((result) => result.loadFailures),
      testFiles: files.map(([file]) => file),
      ...(firstRound ? { repeated: isSame ? 'same' : 'different' } : {}),
      ...(complaints.size > 0 ? { complaint: [...complaints].join('\n') } : {}),
    };
  }
}

function endings(results: FileResult[]): string {
  const lines = results.flatMap(({ tests, loadFailures }) => [
    ...tests.map(({ id, status }) => `${id} ${status}`),
    ...loadFailures.map(({ path }) => path),
  ]);
  return lines.sort().join('\n');
}

function worseOf(round: FileResult[]): (test: TestOutcome) => TestOutcome {
  const earlier = withDistinctIds(round.flatMap(({ tests }) => tests));
  const byId = new Map(earlier.map((test) => [test.id, test]));
  const unloaded = new Map(round.flatMap((each) => each.loadFailures).map((at) => [at.path, at]));
  return (test) => {
    const message = unloaded.get(test.file)?.message;
    const first = message ? { ...test, status: 'failed' as const, message } : byId.get(test.id);
    return first && first.status !== 'passed' ? first : test;
  };
}

/** An assertion in the mutated source says nothing about the test. */
function failedIn({ message = '' }: TestOutcome, path: string | undefined): boolean {
  return path !== undefined && (/^\s+at .*/m.exec(message)?.[0].includes(`${path}:`) ?? false);
}

export async function runSuite(
  invocation: JsInvocation,
  request: SuiteRequest,
  checkout: TestCheckout,
  sources: Sources,
): Promise<SuiteResult> {
  // Vite may refuse a file from outside the project, and compilers leave one in a node_modules alone.
  const reporters = join(checkout.scratch, randomUUID().slice(0, 8), 'node_modules', 'cih');
  const original = packageFile('activities', 'gate', 'runners', 'js', 'reporters');
  await cp(original, reporters, { recursive: true });
  const runWith = (names: string[] | null): Promise<SuiteResult> =>
    new SuiteRun(invocation, request, checkout, sources, { names, reporters }).run();

  const names = selectedNames(request.only);
  const result = await runWith(names);
  if (!names || result.kind !== 'complete') return result;

  // An id leaves out colours and the checkout's path, so its name may not have selected the test.
  const ran = new Set(result.tests.flatMap(({ id, status }) => (status === 'skipped' ? [] : id)));
  const isSettled = (id: string): boolean =>
    ran.has(id) || result.loadFailures.some(({ path }) => id.startsWith(`${path}::`));
  return request.only?.ids?.every(isSettled) ? result : runWith(null);
}
