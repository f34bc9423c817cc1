import { inherited } from '../../rules/ledger.js';
import { activity, suiteSeconds } from '../activity.js';
import { pausingInSetUp } from '../obstacles.js';
import type { ImproveShift } from './shift.js';

/** Clones the target and proves that its suite and the agents can run, before any is paid. */
export async function prepare(shift: ImproveShift): Promise<void> {
  const { state, desk } = shift;
  const check = activity(
    'prepareRun',
    'clone and run the baseline',
    suiteSeconds(state.run.config),
  );
  const ready = shift.accept(await pausingInSetUp(desk, () => check(state.run)));
  state.run = { ...state.run, testCommand: ready.testCommand };

  await inheritLedger(shift);
  state.prepared = true;
}

/** In pages, since a ledger that many nights have added to can outgrow one payload. */
async function inheritLedger(shift: ImproveShift): Promise<void> {
  const { continue_from: stateDir } = shift.state.run.config;
  if (stateDir === null) return;

  for (let page = 0; ; page++) {
    const entries = await activity(
      'readEarlierLedger',
      "read an earlier run's ledger",
    )({ stateDir, page });
    if (entries.length === 0) return;
    shift.updateLedger(entries.map(inherited));
    await shift.shelve();
  }
}
