import { patched } from '@temporalio/workflow';
import type { MachineFault } from '../../schemas/call.js';
import type { Unrunnable } from '../../schemas/verdict.js';
import { failureType, rootMessage } from './activity.js';
import type { CallScheduler } from './scheduler.js';

const FAULTS = new Map<string | null, MachineFault>([
  ['DiskFull', 'disk'],
  ['Damaged', 'damaged'],
  ['Fault', 'fault'],
]);

/** Null unless an activity failed for a reason that no agent, change or opportunity has caused. */
export function faultIn(error: unknown): MachineFault | null {
  return FAULTS.get(failureType(error)) ?? null;
}

/** Runs a step. A fault pauses the run, and the step is tried again when it is resumed. */
export async function pausingOnFault<T>(
  scheduler: CallScheduler,
  step: () => Promise<T>,
  unless?: MachineFault,
): Promise<T> {
  for (;;) {
    try {
      return await step();
    } catch (error) {
      const reason = faultIn(error);
      if (reason === null || reason === unless) throw error;
      await scheduler.hold({ reason, detail: rootMessage(error) });
    }
  }
}

/** For set-up. A step that keeps failing there fails the run, which can then take another config. */
export function pausingInSetUp<T>(scheduler: CallScheduler, step: () => Promise<T>): Promise<T> {
  return pausingOnFault(scheduler, step, 'fault');
}

/** As `pausingOnFault`, for a step that had no such wrapper in released histories: an extra tick can reorder their commands. */
export function pausingIfPatched<T>(scheduler: CallScheduler, step: () => Promise<T>): Promise<T> {
  return patched('pause-on-fault') ? pausingOnFault(scheduler, step) : step();
}

/** Also pauses for a suite that cannot run at all: that is neither a pass nor the agent's fault. */
export async function withSuite<T extends { kind: string }>(
  scheduler: CallScheduler,
  step: () => Promise<T | Unrunnable>,
): Promise<T> {
  for (;;) {
    const result = await pausingOnFault(scheduler, step);
    if (!isUnrunnable(result)) return result;
    await scheduler.hold({ reason: 'suite', detail: result.cause });
  }
}

function isUnrunnable(result: { kind: string }): result is Unrunnable {
  return result.kind === 'unrunnable';
}
