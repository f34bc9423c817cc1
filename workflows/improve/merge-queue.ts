import { CancellationScope, condition } from '@temporalio/workflow';
import { commitMessage } from '../../rules/commit-message.js';
import type { Landing } from '../../schemas/events.js';
import { projectOf } from '../../schemas/project.js';
import type { Assignment, ProvenChange } from '../../schemas/run-state.js';
import { activity, suiteSeconds } from '../activity.js';
import { withRoom, withSuite } from '../obstacles.js';
import type { ImproveShift } from './shift.js';

export type MergeOutcome =
  | { kind: 'landed'; landing: Landing }
  /** The branch has these edits already. */
  | { kind: 'empty' }
  /** `draft` holds as much of the change as fits on `base`. */
  | { kind: 'sent_back'; reason: string; base: string; draft: string };

/** Lands changes one at a time, in the order in which they come, and only as they were tested. */
export class MergeQueue {
  private readonly line: Assignment[] = [];

  constructor(private readonly shift: ImproveShift) {}

  async submit(work: Assignment, change: ProvenChange): Promise<MergeOutcome> {
    this.line.push(work);
    try {
      this.shift.tell({ type: 'stage_entered', stage: 'queue' }, work.team);
      await condition(() => this.line[0] === work);
      this.shift.tell({ type: 'stage_entered', stage: 'merge' }, work.team);
      return await this.merge(work, change);
    } finally {
      this.line.splice(this.line.indexOf(work), 1);
    }
  }

  private async merge(work: Assignment, proven: ProvenChange): Promise<MergeOutcome> {
    const { desk, state } = this.shift;
    const { run, head: onto } = state;
    const project = projectOf(run);
    const change = { base: work.base, head: proven.commit };

    const stack = activity('stackChange', `rebase ${work.team}`);
    const message = commitMessage(run.id, work, proven);
    const at = new Date().toISOString();
    const stacked = await withRoom(desk, () => stack({ project, change, onto, message, at }));
    if (stacked.kind === 'empty') return stacked;

    const { commit } = stacked;
    if (stacked.kind === 'conflict') {
      return { kind: 'sent_back', reason: stacked.reason, base: onto, draft: commit };
    }

    const check = activity(
      'checkLanding',
      `whole suite with ${work.team}`,
      suiteSeconds(run.config),
    );
    const request = { project, name: 'queue', onto, commit, change, verdict: proven.verdict };
    const suite = await withSuite(desk, () => check(request));
    if (suite.kind === 'failed') {
      const reason = `Your change was rebased onto the newest work, where it fails: ${suite.reason}`;
      return { kind: 'sent_back', reason, base: onto, draft: commit };
    }

    const landing = await this.land(work, commit, suite.summary);
    return { kind: 'landed', landing };
  }

  /** Once the branch starts to move, a stop must not keep the run from learning that it has. */
  private async land(work: Assignment, commit: string, suite: string): Promise<Landing> {
    const { desk, state } = this.shift;
    const parent = state.head;
    const land = activity('landChange', `land ${work.team}`);
    const { files, diff, privateReason } = await withRoom(desk, () =>
      CancellationScope.nonCancellable(() => land({ run: state.run, parent, commit })),
    );

    state.head = commit;
    const landing = { commit, parent, files, diff, suite };
    this.shift.tell({ type: 'landed', landing }, work.team);
    this.shift.announce({ type: 'published', commit, private_reason: privateReason });
    return landing;
  }
}
