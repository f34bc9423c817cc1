import { CancellationScope } from '@temporalio/workflow';
import { coderPath } from '../../rules/names.js';
import { isFree, priceKeyOf } from '../../rules/optimize/coders.js';
import { clip } from '../../rules/text.js';
import type { OptimizeConfig } from '../../schemas/optimize/config.js';
import { evaluationContextOf } from '../../schemas/optimize/context.js';
import type { CoderFacts } from '../../schemas/optimize/facts.js';
import type { CoderOutput, CoderTurn } from '../../schemas/optimize/state.js';
import type { RunInfo } from '../../schemas/project.js';
import { activity, rootMessage } from '../engine/activity.js';
import { ask, type Caller, NoAnswer, OutOfBudget } from '../engine/ask.js';
import { pausingIfPatched } from '../engine/pause-on-fault.js';
import { Recorder } from '../engine/recorder.js';
import { parentScheduler } from '../engine/scheduler-client.js';

export interface CoderInput {
  run: RunInfo<OptimizeConfig>;
  iteration: number;
  /** The commit that the coder starts from: the champion's, or an archived candidate's. */
  champion: string;
  facts: CoderFacts;
  feedback: string[];
  turn: CoderTurn;
}

interface CoderWork extends Pick<CoderOutput, 'trouble' | 'overtime'> {
  commit: string | null;
  summary: string;
}

/** One coder's turn. Its `harvest` stays null if a budget or a stop interrupts it. */
export async function coder(input: CoderInput): Promise<CoderTurn> {
  const { run, iteration, turn } = input;
  const self: Caller = {
    run,
    name: coderPath(iteration, turn.coder),
    scope: { iteration, team: turn.coder },
    callSeconds: 2 * run.config.iteration_timeout_seconds,
    scheduler: parentScheduler(),
    recorder: new Recorder(run.config.state_dir, { eventCount: 0 }),
    nextCall: () => ++turn.calls,
    onResult: ({ trials = [] }) => turn.trials.push(...trials),
  };

  try {
    const work = await code(self, input);
    // The work is paid for, so a stop must not lose it.
    turn.harvest = await pausingIfPatched(self.scheduler, () =>
      CancellationScope.nonCancellable(() => collectCandidates(input, work)),
    );
    for (const entry of turn.harvest.entries)
      self.recorder.add(self.scope, { type: 'submitted', entry });
  } catch (error) {
    const interrupted =
      CancellationScope.current().consideredCancelled || error instanceof OutOfBudget;
    const trouble = rootMessage(error);
    if (!interrupted) turn.harvest = { entries: [], unchanged: null, trouble, overtime: false };
  }
  await self.recorder.flush();
  return turn;
}

/** The evaluator is the judge, so the edits of a coder that crashed or hung still count. */
async function code(
  self: Caller,
  { run, champion, facts, feedback, turn }: CoderInput,
): Promise<CoderWork> {
  const workspace = { name: `${self.name}/work`, base: champion, start: champion, ...turn.draft };
  const onUnfinished = (start: string): void => {
    turn.draft = { base: workspace.base, start };
  };
  const free = isFree(run.config, facts.coder);
  const priceKey = priceKeyOf(run.config, facts.coder);
  try {
    const question = { workspace, attempt: 1, feedback, facts, noRetry: true, free, priceKey };
    const { answer, commit } = await ask(self, { role: 'coder', ...question, onUnfinished });
    return { commit, summary: clip(answer.summary, 2000), trouble: null, overtime: false };
  } catch (error) {
    if (!(error instanceof NoAnswer)) throw error;
    const { last, message } = error;
    const commit = turn.draft?.start ?? null;
    return { commit, summary: '', trouble: message, overtime: 'overtime' in last };
  }
}

async function collectCandidates(
  { run, champion, turn }: CoderInput,
  work: CoderWork,
): Promise<CoderOutput> {
  const { commit, summary, overtime } = work;
  const take = activity('takeEntries', `take the candidates of ${turn.coder}`);
  const request = {
    lab: evaluationContextOf(run),
    parent: turn.draft?.base ?? champion,
    trials: turn.trials,
    commit,
    summary,
  };
  const { entries, unchanged, problem } = await take(request);
  return { entries, unchanged, overtime, trouble: work.trouble ?? problem };
}
