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

/** The one way in which the gate starts a process. It writes in the checkout's `root` and `scratch`. */
export async function launch(checkout: TestCheckout, spec: TestLaunch): Promise<ProcessResult> {
  const env = { ...childEnvironment(), CIH_SLOT: String(checkout.slot), ...spec.env };
  const cwd = spec.cwd ?? checkout.cwd;
  const result = await runTests(checkout, temporaryFolder(checkout), { ...spec, cwd, env });
  checkout.scope.signal.throwIfAborted();
  if (wasKilled(result)) checkout.killedFromOutside = true;
  return result;
}

/** The end of what a process printed, to show with its failure. */
export function outputTail({ stdout, stderr }: ProcessResult, limit = 3000): string {
  const streams = [stdout.trim(), stderr.trim()].filter(Boolean);
  return streams.map((text) => text.slice(-Math.floor(limit / streams.length))).join('\n');
}
