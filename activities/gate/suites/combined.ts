import { delimiter } from 'node:path';
import { nothingRan } from '../../../rules/gate/compare.js';
import type { ListedMutant } from '../../../rules/gate/mutants.js';
import type { Outcomes, Watch } from '../../../rules/gate/outcomes.js';
import { mergeOutcomes } from '../../../rules/gate/suites/merge.js';
import { affectedBy, commandIn } from '../../../rules/gate/suites/scope.js';
import type { Project } from '../../../schemas/project.js';
import { storeSuiteOutput } from '../../git/suite-output.js';
import type { Environment } from '../../process/environment.js';
import type { Scope } from '../../process/scope.js';
import type { Cache } from '../cache.js';
import type { Conventions, Selection, SuiteResult, TestCheckout } from '../runners/runner.js';
import type { SlotUse } from '../slots.js';
import { asBaseline, Suite, type SuiteOptions } from '../suite.js';
import { withSlotCheckout } from '../test-checkout.js';
import type { LeftOutSuite, SuiteSpec } from './detect.js';
import { optionsFor, ownPart, selectionFor, unwatchedBy, watchFor } from './request.js';
import { type Baseline, rosterOf } from './roster.js';

type RunOne = (suite: Suite, only: Selection | null, options: SuiteOptions) => Promise<SuiteResult>;

/** The first value of a variable wins, but a search path has every suite's folders. */
export function mergeEnvironments(environments: Environment[]): Environment {
  const merged: Environment = Object.assign({}, ...environments.toReversed());
  for (const name of Object.keys(merged).filter((each) => each.endsWith('PATH'))) {
    const paths = environments.flatMap((env) => (env[name] ? [env[name].split(delimiter)] : []));
    if (paths.length < 2) continue;
    const inherited = process.env[name]?.split(delimiter) ?? [];
    const own = paths.flat().filter((folder) => !inherited.includes(folder));
    merged[name] = [...new Set([...own, ...inherited])].join(delimiter);
  }
  return merged;
}

function mergeConventions(all: Conventions[]): Conventions {
  const anyOf = (patterns: RegExp[]): RegExp =>
    patterns.reduce((a, b) => new RegExp(`${a.source}|${b.source}`, a.flags || b.flags));
  return {
    tests: all.flatMap(({ tests }) => tests),
    testFolders: all.flatMap(({ testFolders }) => testFolders),
    settings: all.flatMap(({ settings }) => settings),
    code: all.flatMap(({ code }) => code),
    framework: anyOf(all.map(({ framework }) => framework)),
    assertion: anyOf(all.map(({ assertion }) => assertion)),
    isolatesFiles: all.every(({ isolatesFiles }) => isolatesFiles),
  };
}

/** A repo's suites, used as one. They take turns, and each has its own cache of runs. */
export class CombinedSuite {
  readonly conventions: Conventions;
  /** Those of `all`. */
  readonly specs: SuiteSpec[];

  private constructor(
    readonly project: Project,
    readonly scope: Scope,
    /** All that run on this machine. */
    readonly all: [Suite, ...Suite[]],
    /** Those that a request goes to. */
    readonly active: Suite[],
    readonly leftOut: LeftOutSuite[],
  ) {
    this.conventions = mergeConventions(all.map(({ runner }) => runner.conventions));
    this.specs = all.map(({ spec }) => spec);
  }

  static async open(
    project: Project,
    commit: string,
    scope: Scope,
    baseline: Baseline = (suite) => suite.baseline(commit),
  ): Promise<CombinedSuite> {
    const { specs, leftOut } = await rosterOf(project, commit, scope, baseline);
    const all: Suite[] = [];
    for (const spec of specs) all.push(await Suite.open(project, commit, scope, spec));
    return new CombinedSuite(project, scope, all as [Suite], all, leftOut);
  }

  /** Runs only the suites that a change to these files can affect. */
  affectedBy(paths: string[]): CombinedSuite {
    const specs = affectedBy(this.specs, this.project.target.subfolder, paths);
    const active = this.all.filter(({ spec }) => specs.includes(spec));
    return new CombinedSuite(this.project, this.scope, this.all, active, this.leftOut);
  }

  get name(): string {
    return this.active.map(({ spec }) => spec.name).join(', ');
  }

  /** From the target's folder. */
  get command(): string {
    const top = this.project.target.subfolder;
    return this.active
      .map(({ spec, tools }) => commandIn(top, spec.folder, tools.command))
      .join(' && ');
  }

  get givesCoverage(): boolean {
    return this.active.some(({ tools }) => tools.givesCoverage);
  }

  /** For what belongs to no one suite, such as a check. */
  get cache(): Cache {
    return this.all[0].cache;
  }

  /** Installs what the commit needs, so call it without a slot. What it returns needs none. */
  async environmentOf(commit: string): Promise<(checkout: TestCheckout) => Promise<Environment>> {
    const packages: (string | undefined)[] = [];
    for (const { environments } of this.all) packages.push(await environments.folderFor(commit));
    return async (checkout) => {
      const found: Environment[] = [];
      for (const [index, suite] of this.all.entries())
        found.push((await suite.toolsAt(suite.enter({ ...checkout }, packages[index]))).env ?? {});
      return mergeEnvironments(found);
    };
  }

  /** What a worktree of the commit needs for all the suites. Call it without a slot. */
  async installsFor(commit: string): Promise<string[]> {
    const installs: string[] = [];
    for (const { environments } of this.all)
      installs.push(...(await environments.installsFor(commit)));
    return [...new Set(installs)];
  }

  /** Works in the target's folder, with the tools of every suite. */
  async at<T>(
    commit: string,
    work: (checkout: TestCheckout, env: Environment) => Promise<T>,
    use?: SlotUse,
  ): Promise<T> {
    const environmentAt = await this.environmentOf(commit);
    const inCheckout = async (checkout: TestCheckout): Promise<T> =>
      work(checkout, await environmentAt(checkout));
    const installs = await this.installsFor(commit);
    return withSlotCheckout(this.project, this.scope, { commit, installs }, inCheckout, use);
  }

  /** A suite that does not run ends the whole. */
  async gather(only: Selection | null, options: SuiteOptions, run: RunOne): Promise<SuiteResult> {
    if (this.all.length === 1) return run(this.all[0], only, options);
    const runs: Outcomes[] = [];
    for (const suite of this.active) {
      const part = selectionFor(suite, only, this.specs);
      if (part === undefined) continue;
      const result = ownPart(suite, await run(suite, part, optionsFor(suite, options)), this.specs);
      if (result.kind !== 'complete') return result;
      runs.push(result);
    }
    const merged = mergeOutcomes(runs);
    for (const path of unwatchedBy(this.active, options.watch))
      merged.unwatched?.push({ path, lines: null, why: 'no-probe' });
    return { kind: 'complete', ...merged };
  }

  /** Never cached. */
  run(commit: string, only: Selection | null): Promise<SuiteResult> {
    return this.gather(only, {}, (suite, part) => suite.run(commit, part));
  }

  /** As `run`, but a suite that does not start counts as one in which every test failed. */
  async outcomes(
    commit: string,
    only: Selection | null,
    options: SuiteOptions = {},
  ): Promise<Outcomes> {
    const result = await this.gather(only, options, async (suite, part, own) => {
      const ran = await suite.run(commit, part, own);
      return ran.kind === 'complete' ? ran : { kind: 'complete', ...nothingRan(ran.cause) };
    });
    return asBaseline(result);
  }

  watched(commit: string, only: Selection | null, options: SuiteOptions): Promise<SuiteResult> {
    return this.gather(only, options, (suite, part, own) => suite.watched(commit, part, own));
  }

  whole(commit: string, watch?: Watch): Promise<SuiteResult> {
    return this.gather(null, { watch }, (suite, _, own) => suite.whole(commit, own.watch));
  }

  async baseline(commit: string): Promise<Outcomes> {
    const baseline = asBaseline(await this.whole(commit));
    if (this.active.length === this.all.length)
      await storeSuiteOutput(this.project, commit, baseline.written);
    return baseline;
  }

  async cacheAsPassed(commit: string, ids: string[]): Promise<void> {
    for (const suite of ids.length > 0 ? this.active : []) await suite.cacheAsPassed(commit, ids);
  }

  /** Each file's mutants come from the first suite of its language. */
  async mutants(commit: string, lines: Record<string, number[]>): Promise<ListedMutant[]> {
    const listed: ListedMutant[] = [];
    const left = { ...lines };
    for (const suite of this.active.filter(({ tools }) => tools.mutants)) {
      const own = watchFor(suite, left);
      if (Object.keys(own).length === 0) continue;
      for (const path of Object.keys(own)) delete left[path];
      const found = await suite.at(commit, async (checkout, tools) =>
        tools.mutants?.(own, checkout),
      );
      listed.push(...(found ?? []));
    }
    return listed;
  }
}
