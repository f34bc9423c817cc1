import { fileURLToPath } from 'node:url';
import { bundleWorkflowCode, DefaultLogger } from '@temporalio/worker';

/** Stack traces need only the map's positions. Its text is half of the bundle, and read at each start. */
function withoutSourceText(code: string): string {
  const start = code.lastIndexOf('base64,') + 'base64,'.length;
  const text = Buffer.from(code.slice(start), 'base64').toString();
  const { sourcesContent: _, ...map } = JSON.parse(text);
  return code.slice(0, start) + Buffer.from(JSON.stringify(map)).toString('base64');
}

/** Bundles workflows ahead of time, which saves each worker's start some seconds. */
export async function bundleWorkflows(entry: string): Promise<string> {
  const { code } = await bundleWorkflowCode({
    workflowsPath: entry,
    workflowInterceptorModules: [fileURLToPath(new URL('fail-on-error.js', import.meta.url))],
    logger: new DefaultLogger('ERROR'),
  });
  return withoutSourceText(code);
}
