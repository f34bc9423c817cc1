import { inherited } from '../../rules/ledger.js';
import { activity, suiteSeconds } from '../engine/activity.js';
import { pausingInSetUp } from '../engine/pause-on-fault.js';
import type { ImproveExecution } from './execution.js';

/** Clones the target and proves that its suite and the agents can run, before any is paid. */
export async function prepare(execution: ImproveExecution): Promise<void> {
  const { state, scheduler } = execution;
  const check = activity(
    'prepareRun',
    'clone and run the baseline',
    suiteSeconds(state.run.config),
  );
  const ready = execution.accept(await pausingInSetUp(scheduler, () => check(state.run)));
  state.run = { ...state.run, testCommand: ready.testCommand };

  await inheritLedger(execution);
  state.prepared = true;
}

/** In pages, since a ledger that many nights have added to can outgrow one payload. */
async function inheritLedger(execution: ImproveExecution): Promise<void> {
  const { continue_from: stateDir } = execution.state.run.config;
  if (stateDir === null) return;

  for (let page = 0; ; page++) {
    const entries = await activity(
      'readEarlierLedger',
      "read an earlier run's ledger",
    )({ stateDir, page });
    if (entries.length === 0) return;
    execution.updateLedger(entries.map(inherited));
    await execution.store();
  }
}
