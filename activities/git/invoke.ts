import { GitError, simpleGit } from 'simple-git';
import type { Environment } from '../process/environment.js';

/** One git command, as plain data. */
export interface GitInvocation {
  args: string[];
  cwd: string;
  env: Environment;
  config: string[];
  input: string | undefined;
  encoding: 'utf8' | 'latin1';
}

export interface GitResult {
  exitCode: number;
  stdout: string;
  stderr: string;
}

class NonZeroExit extends GitError {
  constructor(
    readonly exitCode: number,
    stderr: Buffer[],
  ) {
    super(undefined, Buffer.concat(stderr).toString());
  }
}

/** Runs git as a child of this process. `Git` has checked the command against the allow-list. */
export async function invoke(
  { args, cwd, env, config, input, encoding }: GitInvocation,
  signal?: AbortSignal,
): Promise<GitResult> {
  const git = simpleGit({
    baseDir: cwd,
    config,
    allowConfig: config.map((setting) => setting.slice(0, setting.indexOf('='))),
    allowEnvironment: Object.keys(env),
    completion: { onClose: true, onExit: false },
    abort: signal,
    input: () => (input === undefined ? undefined : Buffer.from(input, encoding)),
    // By default, a failure with nothing on stderr counts as success. A signal leaves no exit code.
    errors: (error, { exitCode, stdErr }) =>
      exitCode === 0 ? error : new NonZeroExit(exitCode ?? -1, stdErr),
  }).env(env);

  // `raw` returns only stdout, and decodes it as UTF-8, which would corrupt other file names.
  const out: Buffer[] = [];
  const err: Buffer[] = [];
  git.outputHandler((_command, stdout, stderr) => {
    stdout.on('data', (chunk: Buffer) => out.push(chunk));
    stderr.on('data', (chunk: Buffer) => err.push(chunk));
  });
  const stdout = (): string => Buffer.concat(out).toString(encoding);

  try {
    await git.raw(args);
    return { exitCode: 0, stdout: stdout(), stderr: Buffer.concat(err).toString() };
  } catch (error) {
    if (!(error instanceof NonZeroExit)) throw error;
    return { exitCode: error.exitCode, stdout: stdout(), stderr: error.message };
  }
}
