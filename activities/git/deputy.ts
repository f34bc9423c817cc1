import { type ChildProcess, fork } from 'node:child_process';
import { packageFile } from '../../system/paths.js';
import { signalProcess } from '../process/tree.js';
import { type GitInvocation, type GitResult, invoke } from './invoke.js';

// To start a program, Node copies its own address space and stands still meanwhile. In a worker that
// costs several times what a git command does, so a small process starts them in its place.

export type Request = { id: number; invocation: GitInvocation } | { abort: number };
export type Answer = { id: number; result: GitResult } | { id: number; failure: string };

/** Null until it is ready, and again if it dies. Git is then started from here. */
let deputy: ChildProcess | null = null;
let hired = false;
let lastId = 0;
const waiting = new Map<number, (answer: Answer) => void>();

/** Starts the deputy, once. It ends with this process, and never keeps it alive. */
export function hireDeputy(): void {
  if (hired) return;
  hired = true;

  const child = fork(packageFile('dist', 'activities', 'git', 'deputy-main.js'), {
    cwd: '/',
    env: {},
    // It has to stay small, and computes nothing.
    execArgv: ['--max-semi-space-size=1', '--no-opt'],
    stdio: 'ignore',
    serialization: 'advanced',
    // Ctrl-C is for the command to handle.
    detached: true,
  });
  child.on('message', (message: Answer | 'ready') => {
    if (message === 'ready') deputy = child;
    else waiting.get(message.id)?.(message);
  });
  child.on('disconnect', () => {
    deputy = null;
    // Its gits must not work on beside their retries.
    if (child.pid && waiting.size > 0) signalProcess(-child.pid, 'SIGTERM');
    for (const [id, settle] of waiting) settle({ id, failure: 'the process that ran git died' });
  });
  child.on('error', () => {}).unref();
  child.channel?.unref();
}

/** As `invoke`, through the deputy if there is one. */
export async function delegate(
  invocation: GitInvocation,
  signal?: AbortSignal,
): Promise<GitResult> {
  const child = deputy;
  if (!child) return invoke(invocation, signal);

  const id = ++lastId;
  const send = (request: Request): void => void child.send(request);
  const abort = (): void => send({ abort: id });
  signal?.addEventListener('abort', abort);
  child.channel?.ref();

  const answer = await new Promise<Answer>((resolve) => {
    waiting.set(id, resolve);
    send({ id, invocation });
  });

  waiting.delete(id);
  if (waiting.size === 0) child.channel?.unref();
  signal?.removeEventListener('abort', abort);
  if ('failure' in answer) throw new Error(answer.failure);
  return answer.result;
}
