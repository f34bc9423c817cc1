import type { TestStatus } from '../../../../rules/gate/outcomes.js';
import { jsonOrNull } from '../../../../rules/or-else.js';
import { extended } from '../native.js';

/** A line of `go test -json`. */
interface GoEvent {
  Action: string;
  Package?: string;
  ImportPath?: string;
  FailedBuild?: string;
  Test?: string;
  Output?: string;
  Elapsed?: number;
}

export interface GoTest {
  name: string;
  state: TestStatus | 'running' | 'paused';
  output: string;
  seconds?: number;
  panicked?: boolean;
  /** Its run in the second session of a `repeat`. */
  again?: GoTest;
}

export interface PackageRun {
  state: 'running' | 'passed' | 'failed';
  /** Top-level tests. The names of subtests are often made from data, and differ from run to run. */
  tests: GoTest[];
  output: string;
  isRepeating?: boolean;
}

export const SECOND_SESSION = 'cih: the tests run again';

const ENDINGS: Record<string, TestStatus> = { pass: 'passed', fail: 'failed', skip: 'skipped' };
const FRAMING = /^\s*(=== [A-Z]+ |--- (PASS|SKIP|FAIL): )/;

/** The hang limit comes from the slowest test, so without this a slow `TestMain` would look like a hang. */
function chargeOverhead({ tests }: PackageRun, elapsed: number): void {
  const [first, ...others] = tests;
  const inOthers = others.reduce((sum, { seconds = 0 }) => sum + seconds, 0);
  if (first) first.seconds = Math.max(first.seconds ?? 0, elapsed - inOthers);
}

/** Folds the events of one `go test -json`, keeping a bounded part of what is printed. */
export class GoEvents {
  readonly packages = new Map<string, PackageRun>();
  private readonly latest = new Map<string, GoTest>();
  private readonly builds = new Map<string, string>();

  /** Takes a line, and says whether it shows progress, as mere output does not. */
  take(line: string): boolean {
    const event = jsonOrNull<GoEvent>(line);
    if (event?.ImportPath) {
      const { ImportPath: path, Output: output = '' } = event;
      this.builds.set(path, extended(this.builds.get(path) ?? '', output));
    }
    if (!event?.Package) return false;

    const run = this.packages.get(event.Package) ?? { state: 'running', tests: [], output: '' };
    this.packages.set(event.Package, run);

    if (event.Output?.trimEnd().endsWith(SECOND_SESSION)) run.isRepeating = true;
    else if (event.Test) this.takeForTest(run, event, event.Test);
    else if (event.Output) run.output = extended(run.output, event.Output);
    else if (event.Action in ENDINGS) {
      if (!run.isRepeating) chargeOverhead(run, event.Elapsed ?? 0);
      run.state = event.Action === 'fail' ? 'failed' : 'passed';
      run.output = (this.builds.get(event.FailedBuild ?? '') ?? '') + run.output;
    }
    return event.Action !== 'output';
  }

  private takeForTest(run: PackageRun, event: GoEvent, fullName: string): void {
    const [name = ''] = fullName.split('/', 1);
    const key = `${event.Package} ${name}`;
    const isTopLevel = name === fullName;
    if (isTopLevel && event.Action === 'run') {
      const begun: GoTest = { name, state: 'running', output: '' };
      this.latest.set(key, begun);
      const first = run.isRepeating && run.tests.find((one) => one.name === name && !one.again);
      if (!run.isRepeating) run.tests.push(begun);
      else if (first) first.again = begun;
    }

    const test = this.latest.get(key);
    const ending = ENDINGS[event.Action];
    if (!test) return;
    if (event.Output) {
      if (event.Output.startsWith('panic: ')) test.panicked = true;
      if (!FRAMING.test(event.Output)) test.output = extended(test.output, event.Output);
    } else if (!isTopLevel) {
      if (ending === 'failed') test.output = extended(test.output, `${fullName} failed\n`);
    } else if (ending) {
      test.state = ending;
      test.seconds = event.Elapsed;
      if (ending === 'passed') test.output = '';
    } else if (event.Action === 'pause' || event.Action === 'cont') {
      test.state = event.Action === 'pause' ? 'paused' : 'running';
    }
  }
}
