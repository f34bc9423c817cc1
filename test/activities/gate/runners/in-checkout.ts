import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type {
  Runner,
  SuiteRequest,
  TestCheckout,
} from '../../../../activities/gate/runners/runner.js';
import type { SuiteSettings } from '../../../../schemas/suite.js';
import { scratch } from '../../../support/scratch.js';
import { cloned } from '../../git/cloned.js';

/** A runner at work in a worktree of this repo, without the gate around it. */
export async function inCheckout(
  runner: Runner,
  repo: string,
  settings: Partial<SuiteSettings> = {},
) {
  const { project, scope, open } = await cloned(repo, { sandbox: 'off', ...settings });
  const root = await open();
  const cwd = join(root, project.target.subfolder);
  const checkout: TestCheckout = { project, root, cwd, scratch: scratch(), slot: 0, scope };
  mkdirSync(join(checkout.scratch, 'tmp'));
  const toolchain = await runner.locate(checkout);
  if ('missing' in toolchain) throw new Error(toolchain.missing);

  const attempt = (request: Partial<SuiteRequest> = {}) =>
    toolchain.run({ only: null, timeoutSeconds: 170, hangSeconds: 170, ...request }, checkout);
  const run = async (request: Partial<SuiteRequest> = {}) => {
    const result = await attempt(request);
    if (result.kind !== 'complete') throw new Error(result.cause);
    const statuses = Object.fromEntries(result.tests.map(({ id, status }) => [id, status]));
    return { ...result, statuses };
  };
  return { root, toolchain, attempt, run };
}
