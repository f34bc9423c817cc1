import { appendFileSync, mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Project } from '../../schemas/project.js';
import { statePaths } from '../../state/paths.js';
import { abandonAfter, currentCutoff } from '../cutoff.js';
import { awakeTimer } from '../process/awake-timer.js';
import type { Environment } from '../process/environment.js';
import { assertAllowed, type RepoKind } from './allowed.js';
import { assertCloneExists, assertNoDamage, GitFailed, GitTimedOut } from './failures.js';
import { type GitInvocation, type GitResult, invoke } from './invoke.js';
import { gitEnvironment, SETTINGS } from './isolation.js';
import { syncAfter, withoutSyncWarning } from './sync.js';

interface GitOptions {
  input?: string;
  /** `latin1` preserves file names that are not UTF-8, in both input and output. */
  encoding?: 'utf8' | 'latin1';
  env?: Environment;
  settings?: string[];
  signal?: AbortSignal;
}

const DEFAULT_SECONDS = 900;
/** How long an interrupted git gets to remove its locks. */
const EXIT_SECONDS = 2;

/** Starts git, and ends it when a signal aborts or its time is up. */
async function runWithTimeout(invocation: GitInvocation, given?: AbortSignal): Promise<GitResult> {
  const seconds = Number(process.env.CIH_GIT_TIMEOUT) || DEFAULT_SECONDS;
  const timeout = new AbortController();
  const signals = [timeout.signal, given, currentCutoff()].filter((each) => each !== undefined);
  const signal = AbortSignal.any(signals);
  signal.throwIfAborted();

  const { args, cwd } = invocation;
  const timer = awakeTimer(seconds, () => timeout.abort(new GitTimedOut(args, cwd, seconds)));
  try {
    const result = await abandonAfter(signal, EXIT_SECONDS, invoke(invocation, signal));
    return { ...result, stderr: withoutSyncWarning(result.stderr) };
  } finally {
    timer.cancel();
    signal.throwIfAborted();
  }
}

/** Runs all of cih's git commands, with an allow-list, a log, a timeout and a sync to disk. */
export class Git {
  constructor(
    private readonly kind: RepoKind,
    private readonly cwd: string,
    private readonly log: string | null,
    private readonly defaults: GitOptions = {},
  ) {}

  /** What the command prints. Throws unless it exits with 0. */
  async run(args: string[], options?: GitOptions): Promise<string> {
    const result = await this.attempt(args, options);
    if (result.exitCode !== 0) throw new GitFailed(args, result, this.defaults.env?.GIT_DIR);
    return result.stdout;
  }

  async line(args: string[], options?: GitOptions): Promise<string> {
    return (await this.run(args, options)).replace(/\n$/, '');
  }

  /** The entries of a command that was given `-z`. */
  async list(args: string[], options?: GitOptions): Promise<string[]> {
    return (await this.run(args, options)).split('\0').slice(0, -1);
  }

  /** For a command whose non-zero exit status is a result and not an error. */
  async attempt(args: string[], options: GitOptions = {}): Promise<GitResult> {
    assertAllowed(this.kind, args);
    const { input, encoding = 'utf8', settings = [], signal } = { ...this.defaults, ...options };
    const env = { ...gitEnvironment(this.kind), ...this.defaults.env, ...options.env };
    const config = [...SETTINGS, ...settings];
    const clone = env.GIT_DIR;
    if (clone) assertCloneExists(clone);
    signal?.throwIfAborted();
    this.record(args);

    const invocation = { args, cwd: this.cwd, env, config, input, encoding };
    const result = await runWithTimeout(invocation, signal);
    if (result.exitCode !== 0) {
      const failure = new GitFailed(args, result, clone);
      if (failure.code) throw failure;
      if (clone) assertNoDamage(clone, result.stderr);
    } else if (clone) {
      await syncAfter(args, clone);
    }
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

/** The path in an entry of `ls-tree` or `ls-files --unmerged`. */
export function pathOf(entry: string): string {
  return entry.slice(entry.indexOf('\t') + 1);
}
