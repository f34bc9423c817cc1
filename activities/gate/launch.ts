import { join } from 'node:path';
import { childEnvironment, type Environment } from '../process/environment.js';
import { type ProcessResult, type ProcessSpec, wasKilled } from '../process/run.js';
import { runTests } from '../sandbox/suites.js';
import type { TestCheckout } from './runners/runner.js';

export interface TestLaunch extends Omit<ProcessSpec, 'cwd' | 'env'> {
  /** Added to the inherited environment. */
  env?: Environment;
  /** The package's folder if not given. */
  cwd?: string;
}

export function temporaryFolder(checkout: Pick<TestCheckout, 'scratch'>): string {
  return join(checkout.scratch, 'tmp');
}

const killedFromOutside = new WeakSet<TestCheckout>();

/** Whether something other than cih killed one of the checkout's processes. */
export function wasKilledFromOutside(checkout: TestCheckout): boolean {
  return killedFromOutside.has(checkout);
}

/** The one way in which the gate starts a process. It writes in the checkout's `root` and `scratch`. */
export async function launch(checkout: TestCheckout, spec: TestLaunch): Promise<ProcessResult> {
  const env = {
    ...childEnvironment(),
    CIH_SLOT: String(checkout.slot),
    ...spec.env,
  };
  const result = await runTests(checkout, temporaryFolder(checkout), {
    ...spec,
    cwd: spec.cwd ?? checkout.cwd,
    env,
  });
  checkout.scope.signal.throwIfAborted();
  if (wasKilled(result)) killedFromOutside.add(checkout);
  return result;
}

/** The end of what a process printed, to show with its failure. */
export function outputTail({ stdout, stderr }: ProcessResult, limit = 3000): string {
  const streams = [stdout.trim(), stderr.trim()].filter(Boolean);
  return streams.map((text) => text.slice(-Math.floor(limit / streams.length))).join('\n');
}
