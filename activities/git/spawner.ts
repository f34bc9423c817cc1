import { type ChildProcess, fork } from 'node:child_process';
import { packageFile } from '../../system/paths.js';
import { signalProcess } from '../process/tree.js';
import { type GitInvocation, type GitResult, invoke } from './invoke.js';

// Node forks to start a program, and blocks meanwhile. In a large process such as a worker that takes
// longer than most git commands, so a small helper process starts them. See docs/performance.md.

export type SpawnerRequest = { id: number; invocation: GitInvocation } | { abort: number };
export type SpawnerReply = { id: number; result: GitResult } | { id: number; failure: string };

/** Null until it is ready, and again if it dies. Git is then started from here. */
let spawner: ChildProcess | null = null;
let started = false;
let lastId = 0;
const waiting = new Map<number, (answer: SpawnerReply) => void>();

/** Starts the spawner, once. It ends with this process, and never keeps it alive. */
export function startSpawner(): void {
  if (started) return;
  started = true;

  const child = fork(packageFile('dist', 'activities', 'git', 'spawner-main.js'), {
    cwd: '/',
    env: {},
    // It has to stay small, and computes nothing.
    execArgv: ['--max-semi-space-size=1', '--no-opt'],
    stdio: 'ignore',
    serialization: 'advanced',
    // Ctrl-C is for the command to handle.
    detached: true,
  });
  child.on('message', (message: SpawnerReply | 'ready') => {
    if (message === 'ready') spawner = child;
    else waiting.get(message.id)?.(message);
  });
  child.on('disconnect', () => {
    spawner = null;
    // Its gits must not work on beside their retries.
    if (child.pid && waiting.size > 0) signalProcess(-child.pid, 'SIGTERM');
    for (const [id, settle] of waiting) settle({ id, failure: 'the process that ran git died' });
  });
  child.on('error', () => {}).unref();
  child.channel?.unref();
}

/** As `invoke`, through the spawner if there is one. */
export async function invokeInSpawner(
  invocation: GitInvocation,
  signal?: AbortSignal,
): Promise<GitResult> {
  const child = spawner;
  if (!child) return invoke(invocation, signal);

  const id = ++lastId;
  const send = (request: SpawnerRequest): void => void child.send(request);
  const abort = (): void => send({ abort: id });
  signal?.addEventListener('abort', abort);
  child.channel?.ref();

  const answer = await new Promise<SpawnerReply>((resolve) => {
    waiting.set(id, resolve);
    send({ id, invocation });
  });

  waiting.delete(id);
  if (waiting.size === 0) child.channel?.unref();
  signal?.removeEventListener('abort', abort);
  if ('failure' in answer) throw new Error(answer.failure);
  return answer.result;
}
