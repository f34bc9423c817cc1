import type { Wait } from '../schemas/events.js';

const CAUSES: Record<
  Exclude<Wait['reason'], 'paused' | 'usage_limit' | 'disk' | `${string}_approval`>,
  string
> = {
  auth: 'the agent is not logged in',
  billing: "the agent's account has a billing problem",
  setup: 'an agent or its workspace cannot start',
  suite: 'the test suite cannot run',
  damaged: 'a file of the run is damaged',
  fault: 'a step of cih itself keeps failing',
};

export function describeWait({ reason, detail, until }: Wait): string {
  if (reason === 'paused') return 'Paused; go on with cih resume.';
  if (reason === 'plan_approval' || reason === 'change_approval') {
    const what = reason === 'plan_approval' ? 'Checkpoint 1: the plan' : 'Checkpoint 2: the change';
    return `${what} waits for cih approve or cih reject.`;
  }
  if (reason === 'usage_limit')
    return `Waiting for a usage limit to reset, until ${until}: ${detail}`;
  if (reason === 'disk')
    return `Paused, as the disk is full: ${detail}. Free some space; a cih that is still running goes on by itself for ten minutes, and otherwise run cih resume.`;
  return `Paused, as ${CAUSES[reason]}; fix that and run cih resume. ${detail}`;
}
