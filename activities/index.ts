import { activityInfo } from '@temporalio/activity';
import type { Client } from '@temporalio/client';
import type { AgentCall } from '../schemas/call.js';
import type { LedgerEntry } from '../schemas/ledger.js';
import type { Carry } from '../schemas/run-state.js';
import type { ClusterPlace } from '../state/identity.js';
import { readShelf, shelve } from '../state/shelf.js';
import { Attempts, type Claim, onRun, onSuite, type WorkerState } from './attempt.js';
import { exportRun } from './export/export.js';
import { record } from './export/record.js';
import { checkLanding, judge } from './gate/index.js';
import { optimizeActivities } from './optimize/index.js';
import { testAhead } from './run/ahead.js';
import { abandonCall, callIfPermitted } from './run/calls.js';
import { clearAway, closeRun } from './run/clear.js';
import { landChange, stackChange } from './run/merge.js';
import { openRun } from './run/open.js';
import { earlierLedgerPage, prepareRun } from './run/prepare.js';
import { isSearchable } from './run/searchable.js';
import { ticketActivities } from './ticket/index.js';

export type { Stacked } from './run/merge.js';

export interface Dependencies extends WorkerState {
  client: Client;
  /** Null for the embedded server. */
  cluster: ClusterPlace | null;
}

function workflowId(): string {
  return activityInfo().workflowExecution?.workflowId ?? '';
}

function onWorkspace(kind: Claim['kind']): (call: AgentCall) => Claim {
  return ({ run, workspace }) => onRun(run, workspace.name, kind);
}

export function createActivities({ client, cluster, ...worker }: Dependencies) {
  const attempts = new Attempts(worker);

  return {
    openRun: attempts.plain(async (input: object) => {
      const searchable = isSearchable(client);
      const workflow = {
        workflowId: workflowId(),
        workflowType: activityInfo().workflowType ?? '',
      };
      return { ...(await openRun(input, workflow, cluster)), searchable: await searchable };
    }),
    prepareRun: attempts.claiming((run) => onRun(run, 'prepare', 'costly'), prepareRun),
    readEarlierLedger: attempts.plain(earlierLedgerPage),

    callAgent: attempts.claiming(onWorkspace('costly'), callIfPermitted),
    abandonCall: attempts.claiming(onWorkspace('preempts'), abandonCall),
    judge: attempts.claiming(onSuite, judge),

    stackChange: attempts.claiming(
      ({ project, name = 'queue' }) => ({ stateDir: project.stateDir, name }),
      stackChange,
    ),
    testAhead: attempts.claiming(onSuite, testAhead),
    checkLanding: attempts.claiming(onSuite, checkLanding),
    landChange: attempts.claiming(({ run }) => onRun(run, 'queue'), landChange),
    clearAway: attempts.plain(clearAway),

    recallEntries: attempts.plain(({ stateDir, fps }: { stateDir: string; fps: string[] }) =>
      readShelf(stateDir, fps),
    ),
    shelveEntries: attempts.plain(
      ({ stateDir, entries }: { stateDir: string; entries: LedgerEntry[] }) =>
        shelve(stateDir, entries),
    ),

    ...optimizeActivities(attempts),
    ...ticketActivities(attempts),

    record: attempts.plain(record),
    closeRun: attempts.plain(closeRun),
    exportRun: attempts.plain(({ carry }: { carry: Carry }) =>
      exportRun(client, workflowId(), carry),
    ),
  };
}

export type Activities = ReturnType<typeof createActivities>;
