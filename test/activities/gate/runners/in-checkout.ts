import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { Value } from '@sinclair/typebox/value';
import type {
  Runner,
  SuiteRequest,
  TestCheckout,
} from '../../../../activities/gate/runners/runner.js';
import { SuiteSettings } from '../../../../schemas/suite.js';
import { statePaths } from '../../../../state/paths.js';
import { newScope, scratch, writeFiles } from '../../../support/scratch.js';

/** A folder that holds these files. */
export function folderWith(files: Record<string, string>) {
  const folder = scratch();
  writeFiles(folder, files);
  return folder;
}

/** A runner on this folder, without git or the gate around it. */
export async function inCheckout(runner: Runner, root: string, given: Partial<SuiteSettings> = {}) {
  const settings = Value.Default(SuiteSettings, { sandbox: 'off', ...given }) as SuiteSettings;
  const project = { stateDir: scratch(), target: { root, subfolder: '' }, settings };
  const checkout: TestCheckout = {
    project,
    root,
    cwd: root,
    scratch: scratch(),
    slot: 0,
    scope: newScope(),
  };
  mkdirSync(join(checkout.scratch, 'tmp'));
  mkdirSync(statePaths(project.stateDir).worktrees, { recursive: true });
  const toolchain = await runner.locate(checkout);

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
