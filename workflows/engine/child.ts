import { type ChildWorkflowOptions, workflowInfo } from '@temporalio/workflow';
import { iterationName } from '../../rules/names.js';
import { inheritedAttributes } from './web-ui.js';

/** Options for a team or a coder. One that is started again needs a new workflow id. */
export function childOptions(
  iteration: number,
  name: string,
  childNumber: number,
): ChildWorkflowOptions {
  const { workflowId, taskTimeoutMs } = workflowInfo();
  const id = [workflowId, iterationName(iteration), name];
  return {
    workflowId: (childNumber === 1 ? id : [...id, childNumber]).join('/'),
    workflowTaskTimeout: taskTimeoutMs,
    typedSearchAttributes: inheritedAttributes(),
  };
}
