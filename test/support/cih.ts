import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { onTestFailed, onTestFinished, TestRunner } from 'vitest';
import { packageFile } from '../../system/paths.js';
import { onFinished } from './clean-up.js';

export const CLI = packageFile('dist', 'cli', 'main.js');

/** These commands live for seconds and share the cores, so optimizing and early GC do not pay. */
export const NODE_FLAGS = ['--no-opt', '--single-threaded-gc', '--min-semi-space-size=32'];

interface Options {
  cwd?: string;
  /** Another build of the command. */
  cli?: string;
  env?: Record<string, string | undefined>;
}

/** Starts the built command. It is killed when the test ends, and a failure shows its stderr. */
export function startCih(args: string[], { cwd, env, cli = CLI }: Options = {}) {
  const child = spawn(process.execPath, [...NODE_FLAGS, cli, ...args], {
    cwd,
    env: { ...process.env, ...env },
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const output = { stdout: '', stderr: '' };
  child.stdout.on('data', (chunk) => {
    output.stdout += chunk;
  });
  child.stderr.on('data', (chunk) => {
    output.stderr += chunk;
  });

  const done = once(child, 'close').then(([status]) => ({
    status: status as number | null,
    ...output,
    get json() {
      if (!output.stdout) throw new Error(`no JSON on stdout; stderr: ${output.stderr}`);
      return JSON.parse(output.stdout);
    },
  }));
  if (TestRunner.getCurrentTest())
    onTestFailed(() => console.error(`cih ${args[0]} wrote:\n${output.stderr.slice(-6000)}`));
  onFinished(async () => {
    child.kill('SIGKILL');
    await done;
  });
  return { child, pid: child.pid as number, output, done };
}

export function cih(args: string[], options?: Options) {
  return startCih(args, options).done;
}

/** Polls until `read` returns a truthy value, or the test ends. */
export async function until<T>(read: () => T | Promise<T>) {
  let ended = false;
  onTestFinished(() => {
    ended = true;
  });
  while (!ended) {
    const found = await read();
    if (found) return found as NonNullable<T>;
    await sleep(50);
  }
  throw new Error('the test ended first');
}

export function bodyOf(stateDir: string, path: string) {
  return JSON.parse(readFileSync(join(stateDir, path), 'utf8')).body;
}
