import { fileURLToPath } from 'node:url';
import { bundleWorkflowCode, DefaultLogger } from '@temporalio/worker';

/** Bundles workflows ahead of time, which saves each worker's start some seconds. */
export async function bundleWorkflows(entry: string): Promise<string> {
  const { code } = await bundleWorkflowCode({
    workflowsPath: entry,
    workflowInterceptorModules: [fileURLToPath(new URL('fail-on-error.js', import.meta.url))],
    logger: new DefaultLogger('ERROR'),
  });
  return code;
}
