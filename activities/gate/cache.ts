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
  ) {}

  /** Of all who ask at once, one works the answer out and the others wait for it. */
  async once<T>(
    commit: string,
    question: unknown,
    work: () => Promise<T>,
    lasts: (answer: T) => boolean,
  ): Promise<T> {
    const file = await this.fileFor(commit, question);
    const fill = async (): Promise<T> => {
      const known = await readDisposable<T>(file);
      if (known !== null) return known;
      const answer = await work();
      if (lasts(answer)) await store(file, answer);
      return answer;
    };
    const lock = gateLock(this.project, basename(file));
    return (await readDisposable<T>(file)) ?? withLock(lock, fill, this.scope.signal);
  }

  async put(commit: string, question: unknown, answer: unknown): Promise<void> {
    await store(await this.fileFor(commit, question), answer);
  }

  private async fileFor(commit: string, question: unknown): Promise<string> {
    const key = digest(this.environment, await treeOf(this.project, commit), question);
    return join(statePaths(this.project.stateDir).cache, 'gate', key);
  }
}
