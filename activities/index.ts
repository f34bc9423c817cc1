import { activityInfo } from '@temporalio/activity';
import type { Client } from '@temporalio/client';
import type { AgentCall } from '../schemas/call.js';
import type { FinalState } from '../schemas/run-state.js';
import type { ClusterLocation } from '../state/identity.js';
import { withoutLongSettings } from '../state/long-settings.js';
import { clearStopRequest } from '../state/stop-request.js';
import { Attempts, type WorkerState } from './attempt.js';
import { inStateDir, noStateDir, onRun, onSuite, type WorkLock } from './attempt-options.js';
import { exportRun } from './export/export.js';
import { record } from './export/record.js';
import { judgeWithProgress } from './gate/progress.js';
import { agentOf, jobActivities } from './jobs.js';
import { abandonCall, callIfPermitted } from './run/calls.js';
import { clearAway, closeRun } from './run/clear.js';
import { openRun } from './run/open.js';
import { isSearchable } from './run/searchable.js';

export type { Stacked } from './run/merge.js';

interface Dependencies extends WorkerState {
  client: Client;
  /** Null for the embedded server. */
  cluster: ClusterLocation | null;
}

function workflowId(): string {
  return activityInfo().workflowExecution?.workflowId ?? '';
}

function onAgent(call: AgentCall): WorkLock {
  const unbounded = agentOf(call).settings.agent === 'external';
  return { ...onRun(call.run, call.workspace.name, 'costly'), unbounded };
}

/** The state folder in a config that has not been checked yet. */
function stateDirOfConfig(input: object): string | undefined {
  const { state_dir } = Object(input);
  return typeof state_dir === 'string' ? state_dir : undefined;
}

export function createActivities({ client, cluster, ...worker }: Dependencies) {
  const attempts = new Attempts(worker);

  return {
    openRun: attempts.plain(async (input: object) => {
      const stateDir = stateDirOfConfig(input);
      if (stateDir) clearStopRequest(stateDir);
      const searchable = isSearchable(client);
      const workflow = {
        workflowId: workflowId(),
        workflowType: activityInfo().workflowType ?? '',
      };
      const { run, carry, notes } = await openRun(input, workflow, cluster);
      const short = { ...run, config: await withoutLongSettings(run.config) };
      return {
        run: short,
        carry: carry && { ...carry, state: { ...carry.state, run: short } },
        notes,
        searchable: await searchable,
      };
    }, stateDirOfConfig),

    callAgent: attempts.withLock(onAgent, callIfPermitted),
    abandonCall: attempts.withLock(
      (call) => onRun(call.run, call.workspace.name, 'preempts'),
      abandonCall,
    ),
    judge: attempts.withLock(onSuite, judgeWithProgress),
    clearAway: attempts.plain(clearAway, ({ project }) => project.stateDir),

    ...jobActivities(attempts),

    record: attempts.plain(record, inStateDir),
    closeRun: attempts.plain(closeRun, ({ run }) => run.config.state_dir),
    exportRun: attempts.plain(
      ({ carry }: { carry: FinalState }) => exportRun(client, workflowId(), carry),
      noStateDir,
    ),
  };
}

export type Activities = ReturnType<typeof createActivities>;
