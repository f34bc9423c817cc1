import type { LoadFailure, TestOutcome } from '../../../../rules/gate/outcomes.js';
import { logReader } from '../log-reader.js';
import { readable } from '../reported.js';
import type { TestCheckout } from '../runner.js';
import { idOf } from './ids.js';

type ReportedTest = Omit<TestOutcome, 'id' | 'file'> & { name: string };
type FileEvent = { at: number; file: string; project?: string };

/** What the reporters write, one a line. A file runs once for each project that takes it. */
type JsLogEntry =
  | { kind: 'planned'; files: string[] }
  /** A file is paused while others load or run in its process. */
  | ({ kind: 'start' | 'pause' } & FileEvent)
  | { kind: 'progress' }
  | ({ kind: 'done'; tests: ReportedTest[]; error: string } & FileEvent)
  | { kind: 'end'; complaint: string }
  /** All the files now run a second time. */
  | { kind: 'again' };

export interface FileResult {
  tests: TestOutcome[];
  loadFailures: LoadFailure[];
}

/** Follows one run of the tool as it goes, so that a hang or crash loses only its own file. */
export class JsRunLog {
  planned: string[] | null = null;
  ended = false;
  complaint = '';
  /** Of a repeated run, how the first round ended. */
  firstRound: FileResult[] | null = null;

  private readonly results = new Map<string, FileResult>();
  private readonly starts = new Map<string, number>();
  private readonly startedAt = new Map<string, number>();
  private readonly longest = new Map<string, number>();
  readonly catchUp: () => Promise<boolean>;

  constructor(
    readonly path: string,
    private readonly checkout: TestCheckout,
    /** The file in the repo that a reported path stands for. */
    private readonly sourceOf: (path: string) => string,
  ) {
    this.catchUp = logReader(path, (entry: JsLogEntry) => this.take(entry));
  }

  /** Files that began and did not end. */
  get running(): string[] {
    return [...this.starts].filter(([, count]) => count > 0).map(([file]) => file);
  }

  get finished(): [string, FileResult][] {
    return [...this.results].filter(([file]) => !this.starts.get(file));
  }

  private take(entry: JsLogEntry): void {
    if (entry.kind === 'planned') {
      this.planned = entry.files.map(this.sourceOf);
    } else if (entry.kind === 'end') {
      this.ended = true;
      this.complaint = readable(entry.complaint, this.checkout);
    } else if (entry.kind === 'again') {
      this.firstRound = [...this.results.values()];
      this.results.clear();
      this.ended = false;
    } else if (entry.kind !== 'progress') {
      const file = this.sourceOf(entry.file);
      this.starts.set(file, (this.starts.get(file) ?? 0) + (entry.kind === 'start' ? 1 : -1));
      if (entry.kind === 'start') this.startedAt.set(file, entry.at);
      const took = entry.at - (this.startedAt.get(file) ?? entry.at);
      this.longest.set(file, Math.max(this.longest.get(file) ?? 0, took));
      if (entry.kind === 'done') this.record(file, entry);
    }
  }

  private record(file: string, { project, tests, error }: JsLogEntry & { kind: 'done' }): void {
    const result = this.results.get(file) ?? { tests: [], loadFailures: [] };
    this.results.set(file, result);
    if (error) result.loadFailures.push({ path: file, message: readable(error, this.checkout) });

    // A file may hang as it loads or in a hook, so its first test is charged with that time.
    const inTests = tests.reduce((sum, { seconds = 0 }) => sum + seconds, 0);
    const outside = Math.max(0, (this.longest.get(file) ?? 0) - inTests);
    for (const [index, { name, message, seconds = 0, ...test }] of tests.entries()) {
      result.tests.push({
        ...test,
        id: idOf(file, project, readable(name, this.checkout)),
        file,
        seconds: seconds + (index === 0 ? outside : 0),
        ...(message === undefined ? {} : { message: readable(message, this.checkout) }),
      });
    }
  }
}
