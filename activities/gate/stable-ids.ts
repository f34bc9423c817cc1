import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isUnder, type Outcomes } from '../../rules/gate/outcomes.js';
import {
  type IdPattern,
  isStandIn,
  mayVary,
  varyingIds,
  withStableIds,
} from '../../rules/gate/varying-ids.js';
import type { Project } from '../../schemas/project.js';
import { withStateLock } from '../../state/lock.js';
import { statePaths } from '../../state/paths.js';
import { readDisposable, store } from '../../system/files.js';
import type { Selection, SuiteResult } from './runners/runner.js';

/** The outcomes gathered so far hold ids that no other run will have. */
class IdsVary extends Error {}

type RunTests = (only: Selection | null) => Promise<SuiteResult>;

/** Starts `work` again whenever it finds more ids that vary. Its whole runs are cached by then. */
export async function repeatIfIdsVary<T>(work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof IdsVary) return repeatIfIdsVary(work);
    throw error;
  }
}

function fileFor({ stateDir }: Project): string {
  return join(statePaths(stateDir).cache, 'gate', 'varying-ids');
}

async function storedPatterns(project: Project): Promise<IdPattern[]> {
  return (await readDisposable<IdPattern[]>(fileFor(project))) ?? [];
}

function newAmong(patterns: IdPattern[], known: IdPattern[]): IdPattern[] {
  const keyOf = ({ file, prefix, suffix }: IdPattern): string => [file, prefix, suffix].join('\n');
  const keys = new Set(known.map(keyOf));
  return patterns.filter((pattern) => !keys.has(keyOf(pattern)));
}

function lacksAny(run: Outcomes, { files, ids }: Selection): boolean {
  const found = new Set(run.tests.map(({ id }) => id));
  const didNotLoad = run.loadFailures.some(
    ({ path }) => path === '' || files.some((file) => isUnder(file, path)),
  );
  return !didNotLoad && (ids ?? []).some((id) => !found.has(id) && mayVary(id));
}

/** Keeps the ids of one `Suite`'s runs comparable, where tests put a random value or the time in them. */
export class StableIds {
  private patterns?: Promise<IdPattern[]>;
  private readonly wholeRuns = new Map<string, SuiteResult>();
  private readonly examined = new Set<string>();

  constructor(private readonly project: Project) {}

  /** For a run of the whole suite, which may have been cached before its ids were known to vary. */
  async ofWhole(commit: string, result: SuiteResult): Promise<SuiteResult> {
    const stable = await this.of(result);
    this.wholeRuns.set(commit, stable);
    return stable;
  }

  /** A selected test that does not turn up is the sign. Only then are two `plain` runs compared. */
  async run(
    commit: string,
    only: Selection | null,
    tests: { asked: RunTests; plain: RunTests },
  ): Promise<SuiteResult> {
    const files = only && { files: only.files, ids: null };
    const result = await this.of(await tests.asked(only?.ids?.some(isStandIn) ? files : only));
    const key = JSON.stringify([commit, files]);
    if (only && result.kind === 'complete' && lacksAny(result, only) && !this.examined.has(key)) {
      this.examined.add(key);
      await this.examine(commit, async () => this.of(await tests.plain(files)));
    }
    return result;
  }

  private known(): Promise<IdPattern[]> {
    this.patterns ??= storedPatterns(this.project);
    return this.patterns;
  }

  private async of(result: SuiteResult): Promise<SuiteResult> {
    return result.kind === 'complete' ? withStableIds(result, await this.known()) : result;
  }

  private async examine(commit: string, run: () => Promise<SuiteResult>): Promise<void> {
    const first = this.wholeRuns.get(commit) ?? (await run());
    // An id may hold the time in seconds.
    await sleep(1000);
    const second = await run();
    if (first.kind !== 'complete' || second.kind !== 'complete') return;

    const found = newAmong(varyingIds(first, second), await this.known());
    if (found.length === 0) return;
    await withStateLock(this.project.stateDir, 'varying-ids', async () => {
      const stored = await storedPatterns(this.project);
      await store(fileFor(this.project), [...stored, ...newAmong(found, stored)]);
    });
    throw new IdsVary(`the ids that start with ${found[0]?.prefix} differ from run to run`);
  }
}
