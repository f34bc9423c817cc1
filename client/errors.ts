import { BadInput, Damaged, isDiskFull, messageOf, Refusal } from '../schemas/errors.js';
import type { Wait } from '../schemas/events.js';
import { diskWait, fullDisk } from '../state/stall.js';
import { describeWait } from '../views/wait.js';

/** The process whose server this one relied on has left. */
export class HostGone extends Error {}

export class Unreachable extends Refusal {}

export class RunEnded extends Refusal {}

/** The run cannot move, and cannot record that itself. A command exits with status 3. */
export class Stalled extends Refusal {
  constructor(readonly wait: Wait) {
    super(describeWait(wait));
  }
}

/** The wait for the disk, if a full one explains the error. The server's errors have no code. */
export async function diskWaitFor(error: unknown, stateDir: string): Promise<Wait | null> {
  if (error instanceof BadInput || error instanceof Damaged) return null;
  return (await fullDisk(stateDir)) ?? (isDiskFull(error) ? diskWait(messageOf(error)) : null);
}
