import { simpleGit } from 'simple-git';
import type { Environment } from '../process/environment.js';

/** All that one start of git needs, as plain data. */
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

/** Starts git as a child of this process. Only `Git` decides what may be run. */
export async function invoke(
  { args, cwd, env, config, input, encoding }: GitInvocation,
  signal?: AbortSignal,
): Promise<GitResult> {
  let result: GitResult | undefined;
  await simpleGit({
    baseDir: cwd,
    config,
    allowConfig: config.map((setting) => setting.slice(0, setting.indexOf('='))),
    allowEnvironment: Object.keys(env),
    completion: { onClose: true, onExit: false },
    abort: signal,
    input: () => (input === undefined ? undefined : Buffer.from(input, encoding)),
    errors(_error, { exitCode, stdOut, stdErr }) {
      const stdout = Buffer.concat(stdOut).toString(encoding);
      result = { exitCode: exitCode ?? -1, stdout, stderr: Buffer.concat(stdErr).toString() };
      return undefined;
    },
  })
    // simple-git waits 50 ms after a command that printed nothing; an empty chunk spares that.
    .outputHandler((_command, stdout) => queueMicrotask(() => stdout.emit('data', Buffer.of())))
    .env(env)
    .raw(args);

  if (!result) throw new Error(`git ${args[0]} gave no result`);
  return result;
}
