import { relative } from 'node:path';
import type { LoadFailure, TestOutcome } from '../../../../rules/gate/outcomes.js';
import { logReader } from '../log-reader.js';
import { readable } from '../reported.js';
import type { TestCheckout } from '../runner.js';

type ReportedTest = Pick<TestOutcome, 'status' | 'message'> & { name: string };
type FileEvent = { at: number; file: string; project: string };

/** What the reporters write, one a line. A file runs once for each project that takes it. */
type JsLogEntry =
  | { kind: 'planned'; files: string[] }
  | ({ kind: 'start' } & FileEvent)
  | { kind: 'progress' }
  | ({ kind: 'done'; tests: ReportedTest[]; error: string } & FileEvent)
  | { kind: 'end'; complaint: string };

export interface FileResult {
  tests: TestOutcome[];
  loadFailures: LoadFailure[];
}

/** Follows one run of vitest or jest as it goes, so that a hang or crash loses only its own file. */
export class JsRunLog {
  planned: string[] | null = null;
  ended = false;
  complaint = '';

  private readonly results = new Map<string, FileResult>();
  private readonly starts = new Map<string, number>();
  private readonly startedAt = new Map<string, number>();
  readonly catchUp: () => Promise<boolean>;

  constructor(
    readonly path: string,
    private readonly checkout: TestCheckout,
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
      this.planned = entry.files.map((file) => relative(this.checkout.root, file));
    } else if (entry.kind === 'end') {
      this.ended = true;
      this.complaint = readable(entry.complaint, this.checkout);
    } else if (entry.kind !== 'progress') {
      const file = relative(this.checkout.root, entry.file);
      this.starts.set(file, (this.starts.get(file) ?? 0) + (entry.kind === 'start' ? 1 : -1));
      if (entry.kind === 'done') this.record(file, entry);
      else this.startedAt.set(file, entry.at);
    }
  }

  private record(file: string, { at, project, tests, error }: JsLogEntry & { kind: 'done' }): void {
    const result = this.results.get(file) ?? { tests: [], loadFailures: [] };
    this.results.set(file, result);
    if (error) result.loadFailures.push({ path: file, message: readable(error, this.checkout) });

    // Hangs are judged by file, loading included, so the hang limit must come from the file's time.
    const seconds = (at - (this.startedAt.get(file) ?? at)) / 1000;
    for (const { name, status, message } of tests) {
      const id = `${file}::${project && `[${project}] `}${readable(name, this.checkout)}`;
      const why = message === undefined ? {} : { message: readable(message, this.checkout) };
      result.tests.push({ id, file, status, seconds, ...why });
    }
  }
}
