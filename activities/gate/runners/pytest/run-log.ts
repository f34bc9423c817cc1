import {
  type Coverage,
  fails,
  type LoadFailure,
  type SuiteWarning,
  TESTS_PER_LINE,
  type TestOutcome,
} from '../../../../rules/gate/outcomes.js';
import { logReader } from '../log-reader.js';

type PytestLogEntry =
  | { event: 'started'; probed: boolean }
  | { event: 'loading'; file: string; pid: number }
  | { event: 'loaded'; file: string; pid: number; holds_tests: boolean }
  | { event: 'unloadable'; file: string; message: string }
  | { event: 'planned'; ids: string[] }
  | { event: 'began'; id: string; file: string; pid: number }
  | { event: 'ended'; test: TestOutcome; pid: number }
  | { event: 'ran'; file: string; line: number; test: string }
  | { event: 'probed'; file: string; lines: number[] }
  | ({ event: 'warned' } & SuiteWarning)
  | { event: 'outside-imports'; paths: string[] }
  | { event: 'finished'; complains: boolean };

const FAILURES_KEPT_IN_FULL = 200;

/** What the plugin has reported so far, over all the processes of one run. */
export class PytestLog {
  readonly tests = new Map<string, TestOutcome>();
  readonly loadFailures = new Map<string, LoadFailure>();
  readonly testFiles = new Set<string>();
  readonly planned = new Set<string>();
  readonly coverage: Coverage = {};
  readonly statements: Record<string, number[]> = {};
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
  readonly catchUp: () => Promise<boolean>;

  constructor(readonly path: string) {
    this.catchUp = logReader(path, (entry: PytestLogEntry) => this.apply(entry));
  }

  remaining(): string[] {
    return [...this.planned].filter((id) => !this.tests.has(id));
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

  private apply(entry: PytestLogEntry): void {
    if (entry.event !== 'ran' && entry.event !== 'probed') this.steps++;
    switch (entry.event) {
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
        this.loadFailures.set(entry.file, { path: entry.file, message: entry.message });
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
        break;
      case 'ran':
        this.cover(entry.file, entry.line, entry.test);
        break;
      case 'probed':
        this.statements[entry.file] = entry.lines;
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

  private cover(file: string, line: number, test: string): void {
    this.coverage[file] ??= {};
    this.coverage[file][line] ??= [];
    const tests = this.coverage[file][line];
    if (test && tests.length < TESTS_PER_LINE && !tests.includes(test)) tests.push(test);
  }
}
