import { setTimeout as sleep } from 'node:timers/promises';
import { notifyOf } from '../activities/export/notify.js';
import type { Wait } from '../schemas/events.js';
import { fullDisk } from '../state/stall.js';
import { describeWait } from '../views/wait.js';
import { DiskTimer, type DiskTrouble } from './disk-timer.js';
import type { HostOptions } from './options.js';
import { isOwnedElsewhere } from './runs.js';

const POLL_MS = 1000;

/** Announces a stall, and times the wait for a full disk. It outlives any one host. */
export class StallWatch {
  private readonly timer = new DiskTimer();

  constructor(
    private readonly stateDir: string,
    private readonly runId: string,
    private readonly options: HostOptions,
  ) {}

  async announce(wait: Wait): Promise<void> {
    const text = describeWait(wait);
    this.options.say?.(text);
    if (!(await isOwnedElsewhere(this.stateDir))) await notifyOf(this.stateDir, this.runId, text);
  }

  async onDisk(trouble: DiskTrouble, wait: Wait): Promise<'wait' | 'resume' | 'leave'> {
    const action = this.timer.next(trouble, performance.now());
    if (action !== 'announce') return action;
    await this.announce(wait);
    return 'wait';
  }

  /** For a process that has lost its host to a full disk. False if no space was freed in time. */
  async waitForSpace(wait: Wait): Promise<boolean> {
    do {
      if ((await this.onDisk('full', wait)) === 'leave') return false;
      await sleep(POLL_MS, null, this.options);
    } while (await fullDisk(this.stateDir));
    return true;
  }
}
