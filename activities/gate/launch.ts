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

export function temporaryFolder(site: Pick<TestCheckout, 'scratch'>): string {
  return join(site.scratch, 'tmp');
}

const disturbed = new WeakSet<TestCheckout>();

/** Whether something other than cih killed one of the site's processes. */
export function wasDisturbed(site: TestCheckout): boolean {
  return disturbed.has(site);
}

/** The one way in which the gate starts a process. It writes in `site.root` and `site.scratch`. */
export async function launch(site: TestCheckout, spec: TestLaunch): Promise<ProcessResult> {
  const env = {
    ...childEnvironment(),
    CIH_SLOT: String(site.slot),
    ...spec.env,
  };
  const result = await runTests(site, temporaryFolder(site), {
    ...spec,
    cwd: spec.cwd ?? site.cwd,
    env,
  });
  site.scope.signal.throwIfAborted();
  if (wasKilled(result)) disturbed.add(site);
  return result;
}

/** The end of what a process printed, to show with its failure. */
export function outputTail({ stdout, stderr }: ProcessResult, limit = 3000): string {
  const streams = [stdout.trim(), stderr.trim()].filter(Boolean);
  return streams.map((text) => text.slice(-Math.floor(limit / streams.length))).join('\n');
}
