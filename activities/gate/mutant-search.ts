import type { Mutant } from '../../rules/gate/analysis.js';
import { covering, nameOf, within } from '../../rules/gate/mutants.js';
import { type Outcomes, passes, type TestOutcome, testFinder } from '../../rules/gate/outcomes.js';
import { isStandIn } from '../../rules/gate/varying-ids.js';
import { selecting } from './suite.js';
import type { CombinedSuite } from './suites/combined.js';

/** A screened mutant costs a fork. The batches grow, since the likeliest come first. */
const BATCHES = [30, 90, 180];
/** A fork for code that runs at import has to collect the tests again. */
const AT_IMPORT = 20;
/** Any other mutant costs a start of pytest, or several. */
const MOST_RUN_ALONE = 40;
/** One that does not compile costs this share of a run. */
const FAILED_BUILD = 0.25;
/** How long the old tests may take on each screened mutant. The slower ones run on the few left. */
const SCREEN_SECONDS = 0.5;

const MUTATED = { expectFailure: true, untimed: true };

/** The new tests or the old, and the run that shows which lines they execute. */
interface Side {
  commit: string;
  tests: TestOutcome[];
  run: Outcomes;
}

interface Kill {
  mutant: Mutant;
  killer: TestOutcome;
}

/** Looks for a mutant that a new test catches and no old test notices. */
export class MutantSearch {
  tried = 0;
  readonly survivors: string[] = [];
  private runAlone = 0;

  constructor(
    private readonly suite: CombinedSuite,
    private readonly fresh: Side,
    private readonly old: Side,
  ) {}

  async among(mutants: Mutant[]): Promise<Kill | null> {
    const inTests = mutants.filter((mutant) => !this.isAtImport(mutant));
    const atImport = mutants.filter((mutant) => this.isAtImport(mutant));
    const batches = [
      ...BATCHES.map((size) => inTests.splice(0, size)),
      atImport.slice(0, AT_IMPORT),
    ];
    const total = batches.flat().length;

    const unscreened: Mutant[] = [];
    for (const batch of batches.filter(({ length }) => length > 0)) {
      this.say(`mutants ${this.tried + 1} to ${this.tried + batch.length}`, total);
      const left = await this.screen(batch);
      if (left) this.tried += batch.length;
      else unscreened.push(...batch);
      for (const { mutant, killer } of left ?? []) {
        const kill = await this.confirm(mutant, [killer]);
        if (kill) return kill;
      }
    }

    for (const mutant of unscreened) {
      if (this.runAlone >= MOST_RUN_ALONE) break;
      this.say(`mutant ${++this.tried}, ${nameOf(mutant)}`, total);
      const caught = await this.killers(mutant, this.freshOn(mutant));
      if (!caught) {
        this.runAlone += FAILED_BUILD;
        continue;
      }
      if (caught.length === 0) {
        this.runAlone++;
        this.survivors.push(nameOf(mutant));
      }
      const kill = caught.length > 0 && (await this.confirm(mutant, caught));
      if (kill) return kill;
    }
    return null;
  }

  private isAtImport({ path, line }: Mutant): boolean {
    return !this.fresh.run.coverage?.[path]?.[line]?.length;
  }

  private say(what: string, total: number): void {
    this.suite.scope.progress?.(`Trying ${what} (of ${total})`);
  }

  private freshOn(mutant: Mutant): TestOutcome[] {
    return covering(mutant, this.fresh.run, this.fresh.tests) ?? this.fresh.tests;
  }

  /** The old tests that are likeliest to notice, as far as they are quick. */
  private quickOldOn(mutant: Mutant, killers: TestOutcome[]): TestOutcome[] {
    const { run, tests } = this.old;
    const beside = tests.filter(({ file }) => killers.some((killer) => killer.file === file));
    return within(SCREEN_SECONDS, covering(mutant, run, tests) ?? beside);
  }

  private async inForks({ commit }: Side, trials: { mutant: Mutant; tests: TestOutcome[] }[]) {
    const tests = [...new Set(trials.flatMap(({ tests }) => tests))];
    if (tests.length === 0) return trials.map(() => ({ noticed: false, caughtBy: undefined }));
    if (tests.some(({ id }) => isStandIn(id))) return undefined;
    const screen = trials.map(({ mutant, tests }) => ({ mutant, ids: tests.map(({ id }) => id) }));
    const beforeImport = trials.some(({ mutant }) => this.isAtImport(mutant));
    const options = { ...MUTATED, screen, beforeImport };
    return (await this.suite.outcomes(commit, selecting(tests), options)).screened;
  }

  /** The mutants that a new test catches and the quick old tests miss. Null if forks do not work. */
  private async screen(batch: Mutant[]): Promise<Kill[] | null> {
    const trials = batch.map((mutant) => ({ mutant, tests: this.freshOn(mutant) }));
    const byNew = await this.inForks(this.fresh, trials);
    if (!byNew) return null;
    const caught = batch.flatMap((mutant, index) => {
      const killer = this.fresh.tests.find(({ id }) => id === byNew[index]?.caughtBy);
      if (!killer) this.survivors.push(nameOf(mutant));
      return killer ? [{ mutant, killer }] : [];
    });

    const byOld = await this.inForks(
      this.old,
      caught.map(({ mutant, killer }) => ({ mutant, tests: this.quickOldOn(mutant, [killer]) })),
    );
    return caught.filter((_, index) => !byOld?.[index]?.noticed);
  }

  /** Null if the mutant does not compile or load. */
  private async killers(mutant: Mutant, tests: TestOutcome[]): Promise<TestOutcome[] | null> {
    const options = { ...MUTATED, mutant };
    const run = await this.suite.outcomes(this.fresh.commit, selecting(tests), options);
    if (run.tests.length === 0 && run.loadFailures.length > 0) return null;
    const ids = new Set(tests.map(({ id }) => id));
    return run.tests.filter(
      ({ id, status, assertion }) => ids.has(id) && status === 'failed' && assertion,
    );
  }

  /** Any old test that stops passing has noticed the mutant, if only by a crash. */
  private async oldTestsMiss(mutant: Mutant, killers: TestOutcome[]): Promise<boolean> {
    const { commit, run, tests } = this.old;
    const allPass = async (some: TestOutcome[] | null): Promise<boolean> => {
      if (some?.length === 0) return true;
      const options = { ...MUTATED, mutant };
      const find = testFinder(await this.suite.outcomes(commit, some && selecting(some), options));
      return (some ?? tests).every((test) => passes(find(test)));
    };
    const all = covering(mutant, run, tests);
    return all ? allPass(all) : (await allPass(this.quickOldOn(mutant, killers))) && allPass(null);
  }

  /** Takes a mutant that was caught once. Its killer must catch it again, and pass without it. */
  private async confirm(mutant: Mutant, caught: TestOutcome[]): Promise<Kill | null> {
    if (this.runAlone++ >= MOST_RUN_ALONE) return null;
    this.suite.scope.progress?.(`Running the old tests on ${nameOf(mutant)}`);
    if (!(await this.oldTestsMiss(mutant, caught))) return null;
    const [killer] = (await this.killers(mutant, caught)) ?? [];
    if (!killer) return null;
    const control = testFinder(await this.suite.outcomes(this.fresh.commit, selecting([killer])));
    return passes(control(killer)) ? { mutant, killer } : null;
  }
}
