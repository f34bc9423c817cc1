import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Damaged } from '../../schemas/errors.js';
import type { GitResult } from './invoke.js';

const DISK_FULL = /No space left on device|Out of diskspace/;
const DAMAGE = /not a git repository|is (empty|corrupt|too small)|bad config|does not match index/;

export class GitFailed extends Error {
  override readonly name = 'GitFailed';
  /** `ENOSPC` for a full disk, as in Node's own errors. */
  readonly code: string | undefined;

  constructor(args: string[], result: GitResult, repo?: string) {
    const cause = result.stderr.trim() || `exit status ${result.exitCode}`;
    super(`git ${args[0]} failed${repo ? ` in ${repo}` : ''}: ${cause}`);
    this.code = DISK_FULL.test(result.stderr) ? 'ENOSPC' : undefined;
  }
}

export class GitTimedOut extends Error {
  override readonly name = 'GitTimedOut';

  constructor(args: string[], cwd: string, seconds: number) {
    super(
      `git ${args[0]} did not end within ${seconds} seconds in ${cwd}; if it needs longer, set CIH_GIT_TIMEOUT`,
    );
  }
}

export function assertCloneExists(clone: string): void {
  if (!existsSync(join(clone, 'HEAD'))) throw new Damaged(clone, 'it is missing, or has no HEAD');
}

/** The error must name the clone: it could also be about a repo that an agent made. */
export function assertNoDamage(clone: string, stderr: string): void {
  const line = stderr.split('\n').find((each) => each.includes(clone) && DAMAGE.test(each));
  if (line) throw new Damaged(clone, line);
}
