import {
  fails,
  type LoadFailure,
  type Outcomes,
  type Screened,
  type SuiteWarning,
  type TestOutcome,
} from '../../../../rules/gate/outcomes.js';
import { logReader } from '../log-reader.js';
import { ProbeLog, type ProbeLogEntry } from './probe-log.js';

type RunLogEntry =
  | { event: 'preparing' }
  | { event: 'amended'; test: TestOutcome }
  | { event: 'started'; probed: boolean }
  | { event: 'loading'; file: string; pid: number }
  | { event: 'loaded'; file: string; pid: number; holds_tests: boolean }
  | { event: 'unloadable' | 'skipped'; file: string; message: string }
  | { event: 'planned'; ids: string[] }
  | { event: 'began'; id: string; file: string; pid: number }
  | { event: 'ended'; test: TestOutcome; pid: number }
  | ProbeLogEntry
  | { event: 'screening' }
  | { event: 'caught'; id: string }
  | { event: 'screened'; trial: number; noticed: boolean }
  | ({ event: 'warned' } & SuiteWarning)
  | { event: 'outside-imports'; paths: string[] }
  | { event: 'finished'; complains: boolean };

const FAILURES_KEPT_IN_FULL = 200;

/** What `cih_gate` has reported so far, over all the processes of one run. */
export class RunLog {
  readonly tests = new Map<string, TestOutcome>();
  readonly loadFailures = new Map<string, LoadFailure>();
  readonly skippedFiles: Record<string, string> = {};
  readonly testFiles = new Set<string>();
  readonly planned = new Set<string>();
  readonly probes = new ProbeLog();
  readonly screened: Screened[] = [];
  readonly warnings = new Map<string, SuiteWarning>();
  /** By process id: the test that is running, or with no id the file that is being imported. */
  readonly running = new Map<number, { id: string | null; file: string }>();
  readonly outsideImports: string[] = [];
  stage: 'starting' | 'started' | 'planned' = 'starting';
  finished = false;
  probed = true;
  complains = false;
  /** Grows whenever the run gets any further. */
  steps = 0;

  private failures = 0;
  private caughtBy: string | undefined;
  /** For each test, and each file that does not load: its status in every session. */
  private readonly endings = new Map<string, string[]>();
  readonly catchUp: () => Promise<boolean>;

  constructor(
    readonly path: string,
    private readonly repeat?: 'failed' | 'all',
  ) {
    this.catchUp = logReader(path, (entry: RunLogEntry) => this.apply(entry));
  }

  remaining(): string[] {
    return [...this.planned].filter((id) => !this.tests.has(id));
  }

  /** How the two sessions of a `repeat` compare, if the second ran all that it should. */
  repeated(): Outcomes['repeated'] {
    const endings = [...this.endings.values()];
    if (endings.some((statuses) => new Set(statuses).size > 1)) return 'different';
    const due = endings.filter(([status]) => this.repeat === 'all' || status === 'failed');
    const stopped = this.tests.size + this.loadFailures.size > endings.length;
    const isComplete = !stopped && due.every(({ length }) => length > 1);
    return this.repeat && isComplete ? 'same' : undefined;
  }

  /** Of two tests with one id, the worse outcome stands. */
  record(test: TestOutcome): void {
    const earlier = this.tests.get(test.id)?.status ?? 'passed';
    if (earlier !== 'passed' && (earlier !== 'skipped' || test.status === 'passed')) return;
    if (test.message && fails(test) && ++this.failures > FAILURES_KEPT_IN_FULL) {
      // A copy, since a slice would keep the whole text alive.
      test.message = Buffer.from(test.message.split('\n', 1)[0] ?? '').toString();
    }
    this.tests.set(test.id, test);
  }

  private apply(entry: RunLogEntry): void {
    if (entry.event === 'ran' || entry.event === 'probed' || entry.event === 'unwatched') {
      this.probes.apply(entry);
      return;
    }
    this.steps++;
    switch (entry.event) {
      case 'preparing':
        this.stage = 'starting';
        this.finished = false;
        break;
      case 'amended':
        this.record(entry.test);
        break;
      case 'started':
        this.stage = 'started';
        this.finished = false;
        this.probed &&= entry.probed;
        break;
      case 'loading':
        this.running.set(entry.pid, { id: null, file: entry.file });
        break;
      case 'loaded':
        this.running.delete(entry.pid);
        if (entry.holds_tests) this.testFiles.add(entry.file);
        break;
      case 'unloadable':
        this.noteEnding(entry.file, 'failed');
        this.loadFailures.set(entry.file, { path: entry.file, message: entry.message });
        break;
      case 'skipped':
        this.skippedFiles[entry.file] = entry.message;
        break;
      case 'planned':
        this.stage = 'planned';
        for (const id of entry.ids) this.planned.add(id);
        break;
      case 'began':
        this.stage = 'planned';
        this.running.set(entry.pid, { id: entry.id, file: entry.file });
        break;
      case 'ended':
        this.running.delete(entry.pid);
        this.record(entry.test);
        this.noteEnding(entry.test.id, entry.test.status);
        break;
      case 'caught':
        this.caughtBy = entry.id;
        break;
      case 'screened':
        this.screened[entry.trial] = { noticed: entry.noticed, caughtBy: this.caughtBy };
        this.caughtBy = undefined;
        break;
      case 'warned':
        this.warn(entry);
        break;
      case 'outside-imports':
        this.outsideImports.push(...entry.paths);
        break;
      case 'finished':
        this.finished = true;
        this.complains ||= entry.complains;
        break;
    }
  }

  private warn({ path, line, message, count }: SuiteWarning): void {
    const key = JSON.stringify([path, line, message]);
    const earlier = this.warnings.get(key)?.count ?? 0;
    this.warnings.set(key, { path, line, message, count: earlier + count });
  }

  private noteEnding(name: string, status: string): void {
    if (this.repeat) this.endings.set(name, [...(this.endings.get(name) ?? []), status]);
  }
}
