import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { TestWorkflowEnvironment } from '@temporalio/testing';
import { bundleWorkflowCode, DefaultLogger } from '@temporalio/worker';
import { packageFile } from '../../system/paths.js';
import { installRuntime } from '../../workers/sdk-runtime.js';
import { DYNAMIC_CONFIG_FLAGS } from '../../workers/server/process.js';
import { findTemporal } from '../../workers/server/program.js';
import { build } from '../support/build.js';

async function bundleFromSource() {
  const { code } = await bundleWorkflowCode({
    workflowsPath: packageFile('workflows', 'index.ts'),
    workflowInterceptorModules: [packageFile('workers', 'fail-on-error.ts')],
    logger: new DefaultLogger('ERROR'),
  });
  return code;
}

/** CI builds anyway, which makes the same bundle. */
function builtBundle() {
  build();
  return readFileSync(packageFile('dist', 'workflow-bundle.js'), 'utf8');
}

/** One in-memory server and one bundle serve all workflow tests. */
export default async function setUp({ provide }) {
  installRuntime();
  const executable = { type: 'existing-path', path: await findTemporal(console.error) } as const;
  const [environment, code] = await Promise.all([
    TestWorkflowEnvironment.createLocal({
      server: { executable, extraArgs: DYNAMIC_CONFIG_FLAGS },
    }),
    process.env.CI ? builtBundle() : bundleFromSource(),
  ]);

  const folder = mkdtempSync(join(tmpdir(), 'cih-workflows-'));
  const codePath = join(folder, 'bundle.js');
  writeFileSync(codePath, code);
  provide('temporal', { address: environment.address, codePath });

  return async () => {
    await environment.teardown();
    rmSync(folder, { recursive: true });
  };
}
