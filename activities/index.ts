import { activityInfo } from '@temporalio/activity';
import type { Client } from '@temporalio/client';
import type { AgentCall } from '../schemas/call.js';
import type { LedgerEntry } from '../schemas/ledger.js';
import type { FinalState } from '../schemas/run-state.js';
import type { ClusterLocation } from '../state/identity.js';
import { readLedgerEntries, writeLedgerEntries } from '../state/ledger-store.js';
import { withoutLongSettings } from '../state/long-settings.js';
import { clearStopRequest } from '../state/stop-request.js';
import { agentOf } from './agents/role-agent.js';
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
  cluster: ClusterLocation | null;
}

function workflowId(): string {
  return activityInfo().workflowExecution?.workflowId ?? '';
}

function onWorkspace(kind: Claim['kind']): (call: AgentCall) => Claim {
  return ({ run, workspace }) => onRun(run, workspace.name, kind);
}

function onAgent(call: AgentCall): Claim {
  return { ...onWorkspace('costly')(call), unbounded: agentOf(call).settings.agent === 'external' };
}

function inStateDir({ stateDir }: { stateDir: string }): string {
  return stateDir;
}

/** The state folder in a config that has not been checked yet. */
function stateDirOfConfig(input: object): string | undefined {
  const { state_dir } = Object(input);
  return typeof state_dir === 'string' ? state_dir : undefined;
}

/** For work that takes its input as it is, and that only its time limit cuts off. */
function noStateDir(): undefined {}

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
    prepareRun: attempts.claiming((run) => onRun(run, 'prepare', 'costly'), prepareRun),
    readEarlierLedger: attempts.plain(earlierLedgerPage, noStateDir),

    callAgent: attempts.claiming(onAgent, callIfPermitted),
    abandonCall: attempts.claiming(onWorkspace('preempts'), abandonCall),
    judge: attempts.claiming(onSuite, judge),

    stackChange: attempts.claiming(
      ({ project, name = 'queue' }) => ({ stateDir: project.stateDir, name }),
      stackChange,
    ),
    testAhead: attempts.claiming(onSuite, testAhead),
    checkLanding: attempts.claiming(onSuite, checkLanding),
    landChange: attempts.claiming(({ run }) => onRun(run, 'queue'), landChange),
    clearAway: attempts.plain(clearAway, ({ project }) => project.stateDir),

    recallEntries: attempts.plain(
      ({ stateDir, fps }: { stateDir: string; fps: string[] }) => readLedgerEntries(stateDir, fps),
      inStateDir,
    ),
    shelveEntries: attempts.plain(
      ({ stateDir, entries }: { stateDir: string; entries: LedgerEntry[] }) =>
        writeLedgerEntries(stateDir, entries),
      inStateDir,
    ),

    ...optimizeActivities(attempts),
    ...ticketActivities(attempts),

    record: attempts.plain(record, inStateDir),
    closeRun: attempts.plain(closeRun, ({ run }) => run.config.state_dir),
    exportRun: attempts.plain(
      ({ carry }: { carry: FinalState }) => exportRun(client, workflowId(), carry),
      noStateDir,
    ),
  };
}

export type Activities = ReturnType<typeof createActivities>;
