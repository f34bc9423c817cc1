import { readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { childEnvironment, type Environment } from '../process/environment.js';
import { type ProcessResult, type ProcessSpec, wasKilled } from '../process/run.js';
import { runConfined } from '../sandbox/confine.js';
import { allow } from '../sandbox/rules.js';
import type { TestCheckout } from './runners/runner.js';

export interface TestLaunch extends Omit<ProcessSpec, 'cwd' | 'env'> {
  /** Added to the inherited environment. */
  env?: Environment;
  /** The package's folder if not given. */
  cwd?: string;
  /** More folders that it may write. */
  writable?: string[];
}

export function temporaryFolder(checkout: Pick<TestCheckout, 'scratch'>): string {
  return join(checkout.scratch, 'tmp');
}

export function probeLog(checkout: Pick<TestCheckout, 'scratch'>): string {
  return join(checkout.scratch, 'probes');
}

/** The one way in which the gate starts a process. It writes in the checkout's `root` and `scratch`. */
export async function launch(checkout: TestCheckout, spec: TestLaunch): Promise<ProcessResult> {
  const own = { CIH_SLOT: String(checkout.slot), CIH_PROBE_LOG: probeLog(checkout) };
  const env = { ...childEnvironment(), ...own, ...spec.env };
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

/** The gate goes on to write its own files in this folder, and must not follow a link out of it. */
async function removeLinks(folder: string): Promise<void> {
  for (const entry of await readdir(folder, { withFileTypes: true }).catch(() => [])) {
    if (entry.isSymbolicLink()) await rm(join(folder, entry.name), { force: true });
  }
}

/** Runs tests, a check or a benchmark. `temporary` lies in `scratch`, which they may write too. */
export async function runTests(
  { project, root, scope, scratch }: Pick<TestCheckout, 'project' | 'root' | 'scope' | 'scratch'>,
  temporary: string,
  spec: ProcessSpec & Pick<TestLaunch, 'writable'>,
): Promise<ProcessResult> {
  const { sandbox } = project.settings;
  const place = { project, root, writable: true };
  const rules = allow('write', [scratch, ...(spec.writable ?? [])]);
  try {
    return await runConfined({ ...spec, sandbox, who: 'tests', place, rules, temporary }, scope);
  } finally {
    await removeLinks(scratch);
  }
}
