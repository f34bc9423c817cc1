import { type ChildWorkflowOptions, workflowInfo } from '@temporalio/workflow';
import { iterationName } from '../../rules/names.js';
import { inheritedAttributes } from './web-ui.js';

/** How a team or a coder is started. Each stint after the first needs an id of its own. */
export function childOptions(iteration: number, name: string, stint: number): ChildWorkflowOptions {
  const { workflowId, taskTimeoutMs } = workflowInfo();
  const id = [workflowId, iterationName(iteration), name];
  return {
    workflowId: (stint === 1 ? id : [...id, stint]).join('/'),
    workflowTaskTimeout: taskTimeoutMs,
    typedSearchAttributes: inheritedAttributes(),
  };
}
