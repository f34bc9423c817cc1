import { basename, join } from 'node:path';
import type { Project } from '../../schemas/project.js';
import { withLock } from '../../state/lock.js';
import { statePaths } from '../../state/paths.js';
import { readDisposable, store } from '../../system/files.js';
import { treeOf } from '../git/index.js';
import type { Scope } from '../process/scope.js';
import { digest, gateLock } from './test-checkout.js';

/** Results by tree and environment, shared by every team and worker of a state folder. */
export class Cache {
  constructor(
    private readonly project: Project,
    private readonly environment: unknown,
    private readonly scope: Scope,
    /** Not a function of the tree alone, since an install can fail. */
    private readonly packagesOf: (commit: string) => Promise<string | undefined>,
  ) {}

  /** Of concurrent callers, one computes the value and the others wait for it. */
  async once<T>(
    commit: string,
    key: unknown,
    work: () => Promise<T>,
    isCacheable: (value: T) => boolean,
  ): Promise<T> {
    const file = await this.fileFor(commit, key);
    const fill = async (): Promise<T> => {
      const cached = await readDisposable<T>(file);
      if (cached !== null) return cached;
      const value = await work();
      if (isCacheable(value)) await store(file, value);
      return value;
    };
    const lock = gateLock(this.project, basename(file));
    return (await readDisposable<T>(file)) ?? withLock(lock, fill, this.scope.signal);
  }

  async put(commit: string, key: unknown, value: unknown): Promise<void> {
    await store(await this.fileFor(commit, key), value);
  }

  private async fileFor(commit: string, key: unknown): Promise<string> {
    const packages = await this.packagesOf(commit);
    const environment = packages ? [this.environment, packages] : this.environment;
    const hash = digest(environment, await treeOf(this.project, commit), key);
    return join(statePaths(this.project.stateDir).cache, 'gate', hash);
  }
}
