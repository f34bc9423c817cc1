import { join } from 'node:path';
import { statePaths } from '../../state/paths.js';

/** What one call leaves in the state folder, in the order of writing. */
export function callFolder(stateDir: string, key: string) {
  const folder = join(statePaths(stateDir).calls, key);
  return {
    scratch: join(folder, 'scratch'),
    /** Holds the prompt's blob. From here on, money may have been spent. */
    started: join(folder, 'started'),
    /** The agent's stdout. It is not redacted, so it must not outlast the call. */
    spool: join(folder, 'spool'),
    activity: join(folder, 'activity'),
    transcript: join(folder, 'transcript'),
    trials: join(folder, 'trials'),
    reply: join(folder, 'reply'),
    result: join(folder, 'result'),
  };
}

export type CallFolder = ReturnType<typeof callFolder>;
