import { appendFileSync, mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Project } from '../../schemas/project.js';
import { statePaths } from '../../state/paths.js';
import type { Environment } from '../process/environment.js';
import { assertAllowed, type Place } from './allowed.js';
import { delegate } from './deputy.js';
import type { GitResult } from './invoke.js';
import { gitEnvironment, SETTINGS } from './isolation.js';

export interface GitOptions {
  input?: string;
  /** `latin1` carries file names that are not UTF-8 through unharmed, in and out. */
  encoding?: 'utf8' | 'latin1';
  env?: Environment;
  settings?: string[];
  signal?: AbortSignal;
}

const DISK_FULL = /No space left on device|Out of diskspace/;

export class GitFailed extends Error {
  override readonly name = 'GitFailed';
  /** Lets a full disk be told apart, as it is for Node's own errors. */
  readonly code: string | undefined;

  constructor(args: string[], result: GitResult) {
    super(`git ${args[0]} failed: ${result.stderr.trim() || `exit status ${result.exitCode}`}`);
    this.code = DISK_FULL.test(result.stderr) ? 'ENOSPC' : undefined;
  }
}

/** The one way to git: logged, kept to an allow-list, and deaf to the caller's environment. */
export class Git {
  constructor(
    private readonly place: Place,
    private readonly cwd: string,
    private readonly log: string | null,
    private readonly defaults: GitOptions = {},
  ) {}

  /** What the command prints. Throws unless it exits with 0. */
  async run(args: string[], options?: GitOptions): Promise<string> {
    const result = await this.attempt(args, options);
    if (result.exitCode !== 0) throw new GitFailed(args, result);
    return result.stdout;
  }

  async line(args: string[], options?: GitOptions): Promise<string> {
    return (await this.run(args, options)).replace(/\n$/, '');
  }

  /** The entries of a command that was given `-z`. */
  async list(args: string[], options?: GitOptions): Promise<string[]> {
    return (await this.run(args, options)).split('\0').slice(0, -1);
  }

  /** For a command whose exit status is an answer. */
  async attempt(args: string[], options: GitOptions = {}): Promise<GitResult> {
    assertAllowed(this.place, args);
    const { input, encoding = 'utf8', signal } = { ...this.defaults, ...options };
    const env = { ...gitEnvironment(this.place), ...this.defaults.env, ...options.env };
    const config = [...SETTINGS, ...(this.defaults.settings ?? []), ...(options.settings ?? [])];
    signal?.throwIfAborted();
    this.record(args);

    const invocation = { args, cwd: this.cwd, env, config, input, encoding };
    const result = await delegate(invocation, signal).finally(() => signal?.throwIfAborted());
    if (result.exitCode !== 0 && DISK_FULL.test(result.stderr)) throw new GitFailed(args, result);
    return result;
  }

  private record(args: string[]): void {
    if (this.log === null) return;
    const words = ['git', '-C', this.cwd, ...args].map((word) =>
      /^[\w@%+=:,./^{}-]+$/.test(word) ? word : JSON.stringify(word),
    );
    mkdirSync(dirname(this.log), { recursive: true });
    appendFileSync(this.log, `${new Date().toISOString()} ${words.join(' ')}\n`);
  }
}

/** Git on the private clone. A worktree's own `.git` is never consulted, whatever `cwd` is. */
export function gitIn(project: Project, cwd?: string, defaults: GitOptions = {}): Git {
  const { clone, gitLog } = statePaths(project.stateDir);
  const env = { GIT_DIR: clone, ...(cwd ? { GIT_WORK_TREE: cwd } : {}), ...defaults.env };
  return new Git('private', cwd ?? clone, gitLog, { ...defaults, env });
}

export function targetGit(project: Project, cwd = project.target.root): Git {
  return new Git('target', cwd, statePaths(project.stateDir).gitLog);
}

/** The text of a name that was read as `latin1`. */
export function decoded(name: string): string {
  return Buffer.from(name, 'latin1').toString();
}

export function nulSeparated(entries: string[]): string {
  return entries.map((entry) => `${entry}\0`).join('');
}
