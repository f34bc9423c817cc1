import { join } from 'node:path';
import { LRUCache } from 'lru-cache';
import { withLikelyCause } from '../../rules/gate/baseline.js';
import { failuresIn } from '../../rules/gate/compare.js';
import {
  type Outcomes,
  passes,
  type TestOutcome,
  withoutProbeResults,
} from '../../rules/gate/outcomes.js';
import { matcher } from '../../rules/gate/paths.js';
import { testTimeouts } from '../../rules/gate/timeouts.js';
import type { Project } from '../../schemas/project.js';
import { assertDiskSpace } from '../../system/disk-space.js';
import { watchWrites } from '../git/suite-output.js';
import type { Scope } from '../process/scope.js';
import { redactorFor } from '../sandbox/redact.js';
import { Cache } from './cache.js';
import { CannotRun, isUnrunnable } from './cannot-run.js';
import { withoutCollisions } from './collisions.js';
import { Environments } from './dependencies/environments.js';
import { undoProbeFailures } from './probe-failures.js';
import { RUNNERS } from './runners/index.js';
import type {
  Runner,
  Selection,
  SuiteRequest,
  SuiteResult,
  TestCheckout,
  Toolchain,
} from './runners/runner.js';
import { Slots, type SlotUse } from './slots.js';
import { StableIds } from './stable-ids.js';
import type { SuiteSpec } from './suites/detect.js';
import { digest, withSlotCheckout } from './test-checkout.js';

export interface SuiteOptions
  extends Omit<SuiteRequest, 'only' | 'timeoutSeconds' | 'hangSeconds' | 'hungBefore'> {
  /** The tests are expected to fail, so a hang is not waited out. */
  expectFailure?: boolean;
}

export const isComplete = ({ kind }: SuiteResult): boolean => kind === 'complete';

export function selecting(tests: TestOutcome[]): Selection {
  const files = [...new Set(tests.map(({ file }) => file))];
  return { files: files.includes('') ? [] : files, ids: tests.map(({ id }) => id) };
}

export function asBaseline(result: SuiteResult): Outcomes {
  if (result.kind === 'complete') return result;
  throw new CannotRun(
    result.kind === 'error'
      ? withLikelyCause(`The suite does not run: ${result.cause}`)
      : `The suite does not finish: ${result.cause}\nRaise test_timeout, or run less with test_command.`,
  );
}

/** Saves a checkout, and the wait for a slot, when the teams of an iteration reach the gate together. */
const located = new LRUCache<string, { tools: Toolchain; root: string }>({ max: 50, ttl: 60_000 });

/** A runner sees its suite as the only one. The checkout is changed in place, since `launch` marks it. */
function enter(checkout: TestCheckout, spec: SuiteSpec, packages?: string): TestCheckout {
  const settings = { ...checkout.project.settings, test_command: spec.command };
  const project = { ...checkout.project, settings };
  return Object.assign(checkout, { project, packages, cwd: join(checkout.root, spec.folder) });
}

/** One test suite of the target, ready to run on any commit of the private clone. */
export class Suite {
  readonly runner: Runner;
  readonly isCode: (path: string) => boolean;
  readonly cache: Cache;
  readonly environments: Environments;
  private readonly toolchains = new Map<string, Toolchain>();
  private readonly hung = new Set<string>();
  private readonly ids: StableIds;
  /** What has failed in a whole run without probes. */
  private readonly failing = new Set<string>();
  private slowest: number | null = null;

  private constructor(
    readonly project: Project,
    readonly scope: Scope,
    readonly spec: SuiteSpec,
    /** As found at the commit that the suite was opened on, in the checkout at `root`. */
    readonly tools: Toolchain,
    readonly root: string,
    openedAt: string,
  ) {
    const { setup_command, copy_files, test_timeout, sandbox } = project.settings;
    const settings = [spec.folder, spec.command, setup_command, copy_files, test_timeout, sandbox];
    this.runner = RUNNERS[tools.runner ?? spec.runner];
    this.isCode = matcher(this.runner.conventions.code);
    this.environments = new Environments(this, openedAt);
    this.cache = new Cache(project, [spec.runner, tools.fingerprint, settings], scope, (commit) =>
      this.environments.folderFor(commit),
    );
    this.ids = new StableIds(project);
    this.toolchains.set(root, tools);
  }

  static async open(
    project: Project,
    commit: string,
    scope: Scope,
    spec: SuiteSpec,
  ): Promise<Suite> {
    const key = digest(project, spec, commit, process.env);
    const locate = async (at: TestCheckout) => ({
      tools: await RUNNERS[spec.runner].locate(enter(at, spec)),
      root: at.root,
    });
    const found = located.get(key) ?? (await withSlotCheckout(project, scope, commit, locate));
    if (!located.has(key)) located.set(key, found);
    const name = spec.name.replace(spec.runner, found.tools.runner ?? spec.runner);
    return new Suite(project, scope, { ...spec, name }, found.tools, found.root, commit);
  }

  enter(checkout: TestCheckout, packages?: string): TestCheckout {
    return enter(checkout, this.spec, packages);
  }

  async toolsAt(checkout: TestCheckout): Promise<Toolchain> {
    const key = checkout.root + (checkout.packages ?? '');
    const tools = this.toolchains.get(key) ?? (await this.runner.locate(checkout));
    this.toolchains.set(key, tools);
    return tools;
  }

  async at<T>(
    commit: string,
    work: (checkout: TestCheckout, tools: Toolchain) => Promise<T>,
    use?: SlotUse,
  ): Promise<T> {
    const packages = await this.environments.folderFor(commit);
    const inCheckout = async (checkout: TestCheckout): Promise<T> =>
      work(this.enter(checkout, packages), await this.toolsAt(checkout));
    const installs = await this.environments.installsFor(commit);
    return withSlotCheckout(this.project, this.scope, { commit, installs }, inCheckout, use);
  }

  /** Never cached. */
  run(commit: string, only: Selection | null, options: SuiteOptions = {}): Promise<SuiteResult> {
    const slots = new Slots(this.project, this.scope);
    const runWith = (given: SuiteOptions) => (tests: Selection | null) =>
      withoutCollisions(slots, { ...given, only: tests }, (part, use) =>
        this.runOnce(commit, part, given, use),
      );
    const plain = runWith({ expectFailure: options.expectFailure });
    return this.ids.run(commit, only, { asked: runWith(options), plain });
  }

  private async runOnce(
    commit: string,
    only: Selection | null,
    options: SuiteOptions,
    use: SlotUse,
  ): Promise<SuiteResult> {
    const { expectFailure, ...rest } = options;
    const timeoutSeconds = this.project.settings.test_timeout;
    const { long, short } = testTimeouts(timeoutSeconds, this.slowest);
    const request: SuiteRequest = {
      only,
      timeoutSeconds,
      hangSeconds: expectFailure ? short : long,
      hungBefore: { ids: [...this.hung], seconds: short },
      ...rest,
    };
    const work = async (checkout: TestCheckout, tools: Toolchain): Promise<SuiteResult> => {
      const written = only ? null : watchWrites(checkout, commit);
      const result = await tools.run(request, checkout);
      return written && result.kind === 'complete'
        ? { ...result, written: await written() }
        : result;
    };
    try {
      const raw = await this.at(commit, work, use);
      // Tests that ran out of disk say nothing about the code.
      await assertDiskSpace(this.project.stateDir);
      const result = redactorFor(this.project)(raw);
      return expectFailure ? result : this.noteTimings(result);
    } catch (error) {
      if (isUnrunnable(error)) return { kind: 'error', cause: error.message };
      throw error;
    }
  }

  /** As `run`, for a request to `watch`, but no test fails on account of the probes. */
  watched(commit: string, only: Selection | null, options: SuiteOptions): Promise<SuiteResult> {
    const { watch = {}, survey, ...rest } = options;
    const runs = {
      probed: (some: Selection | null) => this.run(commit, some, options),
      plain: (some: Selection | null) => this.run(commit, some, rest),
    };
    return undoProbeFailures(only, Object.keys(watch), runs, this.failing);
  }

  /** The whole suite, run at most once for a tree. */
  async whole(commit: string, watch?: SuiteRequest['watch']): Promise<SuiteResult> {
    const run = (): Promise<SuiteResult> => this.watched(commit, null, { watch });
    const result = await this.cache.once(commit, { watch }, run, isComplete);
    if (watch && result.kind === 'complete') {
      const plain = async (): Promise<SuiteResult> => withoutProbeResults(result);
      await this.cache.once(commit, {}, plain, isComplete);
    } else if (result.kind === 'complete') {
      for (const name of failuresIn(result)) this.failing.add(name);
    }
    return this.noteTimings(await this.ids.ofWhole(commit, result));
  }

  async baseline(commit: string): Promise<Outcomes> {
    return asBaseline(await this.whole(commit));
  }

  /** The commit's run may serve as a baseline, where a flaky failure would leave its test unguarded. */
  async cacheAsPassed(commit: string, ids: string[]): Promise<void> {
    const run = await this.whole(commit);
    if (run.kind !== 'complete') return;
    const tests = run.tests.map((test) =>
      ids.includes(test.id) ? { ...test, status: 'passed' } : test,
    );
    await this.cache.put(commit, {}, { ...run, tests });
  }

  private noteTimings(result: SuiteResult): SuiteResult {
    for (const test of result.kind === 'complete' ? result.tests : []) {
      if (test.status === 'hung') this.hung.add(test.id);
      else this.slowest = Math.max(this.slowest ?? 0, test.seconds ?? 0);
      if (passes(test)) this.hung.delete(test.id);
    }
    return result;
  }
}
