import { JournalFollower } from '../../client/follow.js';
import { BadInput } from '../../schemas/errors.js';
import type { JournalEvent } from '../../schemas/events.js';
import type { RunView } from '../../schemas/view.js';
import { readIdentity } from '../../state/identity.js';
import { lockHolder } from '../../state/lock.js';
import { statePaths } from '../../state/paths.js';
import { type Activity, readActivity } from './activity.js';
import type { RunOwner } from './board.js';

/** A look at one run. It only reads the state folder, so it can cost nothing. */
export class Attachment {
  view: RunView | null = null;
  activity: Activity = new Map();
  /** This process counts while it holds the folder, if only to pass on an order. */
  holder: RunOwner = 'nobody';
  private readonly follower: JournalFollower;
  private looking: Promise<void> | null = null;

  constructor(
    readonly stateDir: string,
    onEvent: (event: JournalEvent) => void,
  ) {
    this.follower = new JournalFollower(stateDir, onEvent);
  }

  look(): Promise<void> {
    this.looking ??= this.read().finally(() => {
      this.looking = null;
    });
    return this.looking;
  }

  requireView(): RunView {
    if (this.view) return this.view;
    throw new BadInput(`the run in ${this.stateDir} has recorded nothing yet`);
  }

  private async read(): Promise<void> {
    // The holder first: one that has left has recorded all that it did.
    const holder = await this.findHolder();
    this.view = await this.follower.current();
    this.activity = await readActivity(this.stateDir, this.view);
    this.holder = holder;
  }

  private async findHolder(): Promise<RunOwner> {
    const holder = await lockHolder(statePaths(this.stateDir).owner);
    if (holder) return holder.pid === process.pid ? 'this process' : 'another process';
    return (await readIdentity(this.stateDir))?.cluster ? 'cluster' : 'nobody';
  }
}
