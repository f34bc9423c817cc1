import { CancellationScope, condition, patched } from '@temporalio/workflow';
import type { Stacked } from '../../activities/index.js';
import { commitMessage } from '../../rules/commit-message.js';
import { teamPath } from '../../rules/names.js';
import type { Landing } from '../../schemas/events.js';
import { projectOf } from '../../schemas/project.js';
import type { Assignment, ProvenChange } from '../../schemas/run-state.js';
import { activity, suiteSeconds } from '../activity.js';
import { pausingOnFault, withSuite } from '../obstacles.js';
import { behind, type Outlook, type Place } from './place.js';
import type { ImproveShift } from './shift.js';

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
  private readonly line: Place[] = [];

  constructor(private readonly shift: ImproveShift) {}

  async submit(work: Assignment, proven: ProvenChange): Promise<MergeOutcome> {
    const place: Place = { work, proven, stack: null };
    this.line.push(place);
    try {
      this.shift.tell({ type: 'stage_entered', stage: 'queue' }, work.team);
      if (patched('test-ahead')) await this.waitTesting(place);
      else await condition(() => this.isFirst(place));
      this.shift.tell({ type: 'stage_entered', stage: 'merge' }, work.team);
      return await this.merge(place);
    } finally {
      this.line.splice(this.line.indexOf(place), 1);
    }
  }

  private isFirst(place: Place): boolean {
    return this.line[0] === place;
  }

  private outlook(place: Place): Outlook | null {
    const { head, run } = this.shift.state;
    const inFront = this.line.slice(0, this.line.indexOf(place));
    return behind(inFront, head, run.config.max_parallel_suites);
  }

  /** Waits for the first place, and meanwhile keeps the change tested on those in front. */
  private async waitTesting(place: Place): Promise<void> {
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

  private async testAhead(place: Place, onto: string): Promise<void> {
    const { run, iteration, head } = this.shift.state;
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
  private stack(place: Place, onto: string, name: string): Promise<Stacked> {
    if (place.stack?.onto === onto) return Promise.resolve(place.stack);
    const { run } = this.shift.state;
    const { work, proven } = place;

    const stack = activity('stackChange', `rebase ${work.team}`);
    const change = { base: work.base, head: proven.commit };
    const message = commitMessage(run.id, work, proven);
    const at = new Date().toISOString();
    return stack({ project: projectOf(run), name, change, onto, message, at });
  }

  private async merge(place: Place): Promise<MergeOutcome> {
    const { desk, state } = this.shift;
    const { run, head: onto } = state;
    const { work, proven } = place;
    const project = projectOf(run);
    const change = { base: work.base, head: proven.commit };

    const stacked = await pausingOnFault(desk, () => this.stack(place, onto, 'queue'));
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
    const { files, diff, privateReason } = await pausingOnFault(desk, () =>
      CancellationScope.nonCancellable(() => land({ run: state.run, parent, commit })),
    );

    state.head = commit;
    const landing = { commit, parent, files, diff, suite };
    this.shift.tell({ type: 'landed', landing }, work.team);
    this.shift.announce({ type: 'published', commit, private_reason: privateReason });
    return landing;
  }
}
