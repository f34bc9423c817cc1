// Reads what `cargo test` prints. Stable Rust reports the build as JSON, and the tests only as text.
import { basename, dirname } from 'node:path';
import type { TestStatus } from '../../../../rules/gate/outcomes.js';
import { jsonOrNull } from '../../../../rules/or-else.js';
import { extended } from '../native.js';
import { LONGEST_MESSAGE } from '../reported.js';
import { type DescribedTarget, kindOf, type Target } from './workspace.js';

interface BuildMessage {
  target?: DescribedTarget;
  executable?: string | null;
  filenames?: string[];
  message?: { level: string; rendered: string };
  success?: boolean;
}

export interface RustTest {
  /** As the harness names it. Empty for a program that reports no tests, and so is one itself. */
  name: string;
  status: TestStatus;
  output: string;
  seconds?: number;
}

/** One start of a test program. */
export interface TargetRun {
  /** The name of its file. */
  program: string;
  tests: Map<string, RustTest>;
  /** Doctests may come in several rounds. */
  rounds: number;
  inRound: boolean;
  /** What it printed outside any test, if cargo says that it failed. */
  failure?: string;
  output: string;
  seconds: number;
}

const TEST =
  /\btest ((?:[\p{ID_Continue}#]|::)+|\S.* - .*\(line \d+\))(?: - [a-z ]+)? \.\.\. (.*)$/u;
const STATUSES: Record<string, TestStatus> = { ok: 'passed', FAILED: 'failed', ignored: 'skipped' };

/** Folds the lines of one `cargo test`, keeping a bounded part of them. */
export class CargoOutput {
  readonly runs = new Map<Target, TargetRun>();
  /** The compiler's errors, by the root of the crate. */
  readonly errors = new Map<string, string>();
  /** The packages whose library or build script failed, so that nothing of them can be built. */
  readonly brokenPackages = new Set<string>();
  readonly buildFolders = new Set<string>();
  /** Null until the build has ended. */
  built: boolean | null = null;
  /** The end of what cargo itself said. */
  said = '';
  current?: TargetRun;

  private readonly programs = new Map<string, Target | undefined>();
  private startedAt = 0;
  private roundStartedAt = 0;
  private ended: { test: RustTest; at: number }[] = [];
  /** The test whose status is yet to come, after text that it printed itself. */
  private pending?: string;
  /** Once the failures are shown, the test that the lines belong to. */
  private shown?: RustTest | null;

  constructor(
    private readonly targets: Target[],
    private readonly threads: number,
  ) {}

  /** Takes a line, and says whether it shows progress, as mere output does not. */
  take(line: string): boolean {
    const message = !this.current && line.startsWith('{') && jsonOrNull<BuildMessage>(line);
    if (message) return this.takeMessage(message);
    if (this.takeStart(line)) return true;
    if (this.current) return this.takeForRun(this.current, line.replace(/\r$/, ''));

    this.said = `${this.said}${line}\n`.slice(-LONGEST_MESSAGE);
    const broken =
      /^error: (?:could not compile `(\S+)` \((?:lib|build script)\)|failed to run custom build command for `(\S+))/.exec(
        line,
      );
    if (broken) this.brokenPackages.add(broken[1] ?? broken[2] ?? '');
    return true;
  }

  private takeMessage({ target, executable, filenames, message, success }: BuildMessage): true {
    this.built = success ?? this.built;
    if (!target) return true;
    const source = target.src_path;
    if (message?.level === 'error')
      this.errors.set(source, extended(this.errors.get(source) ?? '', `${message.rendered}\n`));
    for (const file of filenames ?? []) this.buildFolders.add(dirname(file));
    const isIt = (one: Target): boolean => one.source === source && one.kind === kindOf(target);
    if (executable) this.programs.set(basename(executable), this.targets.find(isIt));
    return true;
  }

  /** A test that runs cargo itself may print such a line too, but of another program. */
  private takeStart(line: string): boolean {
    const [, program = '', library] =
      /(?: {5}Running .*\/([^/]+)\)| {3}Doc-tests (\S+))$/.exec(line) ?? [];
    const isLibrary = ({ kind, name }: Target): boolean =>
      kind === 'doc' && name.replaceAll('-', '_') === library?.replaceAll('-', '_');
    const target = library ? this.targets.find(isLibrary) : this.programs.get(program);
    if (!target || this.runs.has(target)) return false;

    this.end();
    const tests = new Map<string, RustTest>();
    this.current = { program, tests, rounds: 0, inRound: false, output: '', seconds: 0 };
    this.runs.set(target, this.current);
    this.startedAt = performance.now();
    this.shown = undefined;
    return true;
  }

  end(): void {
    if (this.current) this.current.seconds = (performance.now() - this.startedAt) / 1000;
  }

  private takeForRun(run: TargetRun, line: string): boolean {
    if (/^error: (doc)?test failed, to rerun/.test(line)) run.failure = run.output;
    else if (!run.inRound && /^running \d+ tests?$/.test(line)) {
      Object.assign(run, { inRound: true, rounds: run.rounds + 1 });
      [this.roundStartedAt, this.ended] = [performance.now(), []];
      [this.pending, this.shown] = [undefined, undefined];
    } else if (/^test result: (ok|FAILED)\. \d+ passed;/.test(line)) this.endRound(run);
    else if (run.inRound && this.takeForFailures(run, line)) return false;
    else if (!run.inRound || !this.takeResult(run, line)) {
      run.output = `${run.output}${line}\n`.slice(-LONGEST_MESSAGE);
      return false;
    }
    return true;
  }

  private takeForFailures({ tests }: TargetRun, line: string): boolean {
    const name = /^---- (.+) stdout ----$/.exec(line)?.[1];
    const isHeading = line === 'failures:' && [...tests.values()].some(isFailed);
    if (isHeading || (name && this.shown !== undefined)) this.shown = tests.get(name ?? '') ?? null;
    else if (this.shown) this.shown.output = extendedFailure(this.shown.output, line);
    return this.shown !== undefined;
  }

  private takeResult({ tests }: TargetRun, line: string): boolean {
    const [, name = this.pending, rest = line] = TEST.exec(line) ?? [];
    const word = /^(ok|FAILED|ignored)(, .*)?$/.exec(rest) ?? /(ok|FAILED)$/.exec(rest);
    const status = STATUSES[word?.[1] ?? ''];
    // Text that a test prints itself may end like a status, so a later one takes its place.
    this.pending = status && word?.index === 0 ? undefined : name;
    if (!name || !status) return false;

    const test = { name, status, output: word?.[2]?.slice(2) ?? '' };
    tests.set(name, test);
    this.ended.push({ test, at: performance.now() });
    return true;
  }

  /** Stable Rust gives no times. Tests start in the order of their names, as threads become free. */
  private endRound(run: TargetRun): void {
    const byName = this.ended.toSorted((a, b) => (a.test.name < b.test.name ? -1 : 1));
    for (const [place, { test, at }] of byName.entries()) {
      const from = this.ended[place - this.threads]?.at ?? this.roundStartedAt;
      test.seconds = Math.max(0, at - from) / 1000;
    }
    run.inRound = false;
  }
}

const isFailed = ({ status }: RustTest): boolean => status === 'failed';

/** What a test printed before it panicked gives way to the panic. */
function extendedFailure(output: string, line: string): string {
  const isFirstPanic = / panicked at /.test(line) && !/ panicked at /.test(output);
  return extended(isFirstPanic ? output.slice(-LONGEST_MESSAGE / 3) : output, `${line}\n`);
}
