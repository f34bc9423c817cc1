import { CancellationScope, condition, patched } from '@temporalio/workflow';
import type { Stacked } from '../../activities/index.js';
import { commitMessage } from '../../rules/commit-message.js';
import { teamPath } from '../../rules/names.js';
import type { Landing } from '../../schemas/events.js';
import { projectOf } from '../../schemas/project.js';
import type { Assignment, ProvenChange } from '../../schemas/run-state.js';
import { activity, suiteSeconds } from '../engine/activity.js';
import { pausingOnFault, withSuite } from '../engine/pause-on-fault.js';
import type { ImproveExecution } from './execution.js';
import { behind, type Outlook, type QueueEntry } from './queue-entry.js';

export type MergeOutcome =
  | { kind: 'landed'; landing: Landing }
  /** The branch has these edits already. */
  | { kind: 'empty' }
  /** `draft` holds as much of the change as fits on `base`. */
  | { kind: 'sent_back'; reason: string; base: string; draft: string };

/**
 * Lands changes one at a time, in the order in which they come, and only as they were tested.
 * Those that wait have their suites run ahead, but each is judged only when it comes first.
 */
export class MergeQueue {
  private readonly line: QueueEntry[] = [];

  constructor(private readonly execution: ImproveExecution) {}

  async submit(work: Assignment, proven: ProvenChange): Promise<MergeOutcome> {
    const place: QueueEntry = { work, proven, stack: null };
    this.line.push(place);
    try {
      this.execution.record({ type: 'stage_entered', stage: 'queue' }, work.team);
      if (patched('test-ahead')) await this.waitTesting(place);
      else await condition(() => this.isFirst(place));
      this.execution.record({ type: 'stage_entered', stage: 'merge' }, work.team);
      return await this.merge(place);
    } finally {
      this.line.splice(this.line.indexOf(place), 1);
    }
  }

  private isFirst(place: QueueEntry): boolean {
    return this.line[0] === place;
  }

  private outlook(place: QueueEntry): Outlook | null {
    const { head, run } = this.execution.state;
    const inFront = this.line.slice(0, this.line.indexOf(place));
    return behind(inFront, head, run.config.max_parallel_suites);
  }

  /** Waits for the first place, and meanwhile keeps the change tested on those in front. */
  private async waitTesting(place: QueueEntry): Promise<void> {
    for (;;) {
      await condition(() => this.outlook(place)?.room === true);
      if (this.isFirst(place)) return;
      const outlook = this.outlook(place);
      if (!outlook?.room) continue;

      const stale = (): boolean => this.outlook(place)?.tip !== outlook.tip;
      const scope = new CancellationScope();
      // Any trouble that is the change's own, or the machine's, shows again in the first place.
      const trial = scope.run(() => this.testAhead(place, outlook.tip)).catch(() => {});
      try {
        await condition(() => stale() || this.isFirst(place));
        if (stale()) scope.cancel();
      } finally {
        await trial;
      }
    }
  }

  private async testAhead(place: QueueEntry, onto: string): Promise<void> {
    const { run, iteration, head } = this.execution.state;
    const { team } = place.work;
    // A claim of its own, since a cancellation ends whatever holds the claim.
    const name = `${teamPath(iteration, team)}/ahead`;
    const stacked = await this.stack(place, onto, name);
    place.stack = { ...stacked, onto };
    if (stacked.kind !== 'clean') return;

    const test = activity('testAhead', `whole suite ahead with ${team}`, suiteSeconds(run.config));
    await test({ project: projectOf(run), name, head, onto, commit: stacked.commit });
  }

  /** Not `async`: one more tick would reorder the commands of released histories. */
  private stack(place: QueueEntry, onto: string, name: string): Promise<Stacked> {
    if (place.stack?.onto === onto) return Promise.resolve(place.stack);
    const { run } = this.execution.state;
    const { work, proven } = place;

    const stack = activity('stackChange', `rebase ${work.team}`);
    const change = { base: work.base, head: proven.commit };
    const message = commitMessage(run.id, work, proven);
    const at = new Date().toISOString();
    return stack({ project: projectOf(run), name, change, onto, message, at });
  }

  private async merge(place: QueueEntry): Promise<MergeOutcome> {
    const { scheduler, state } = this.execution;
    const { run, head: onto } = state;
    const { work, proven } = place;
    const project = projectOf(run);
    const change = { base: work.base, head: proven.commit };

    const stacked = await pausingOnFault(scheduler, () => this.stack(place, onto, 'queue'));
    place.stack = { ...stacked, onto };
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
    const suite = await withSuite(scheduler, () => check(request));
    if (suite.kind === 'failed') {
      const reason = `Your change was rebased onto the newest work, where it fails: ${suite.reason}`;
      return { kind: 'sent_back', reason, base: onto, draft: commit };
    }

    const landing = await this.land(work, commit, suite.summary);
    return { kind: 'landed', landing };
  }

  /** Once the branch starts to move, a stop must not keep the run from learning that it has. */
  private async land(work: Assignment, commit: string, suite: string): Promise<Landing> {
    const { scheduler, state } = this.execution;
    const parent = state.head;
    const land = activity('landChange', `land ${work.team}`);
    const { files, diff, privateReason } = await pausingOnFault(scheduler, () =>
      CancellationScope.nonCancellable(() => land({ run: state.run, parent, commit })),
    );

    state.head = commit;
    const landing = { commit, parent, files, diff, suite };
    this.execution.record({ type: 'landed', landing }, work.team);
    this.execution.recordForRun({ type: 'published', commit, private_reason: privateReason });
    return landing;
  }
}
