import { CancellationScope } from '@temporalio/workflow';
import { coderPath } from '../../rules/names.js';
import { isFree, priceKeyOf } from '../../rules/optimize/coders.js';
import { clip } from '../../rules/text.js';
import type { OptimizeConfig } from '../../schemas/optimize/config.js';
import type { CoderFacts, Harvest, Turn } from '../../schemas/optimize/state.js';
import { labOf, type Run } from '../../schemas/project.js';
import { activity, rootMessage } from '../activity.js';
import { ask, type Caller, NoAnswer, OutOfBudget } from '../ask.js';
import { pausingIfPatched } from '../obstacles.js';
import { Recorder } from '../recorder.js';
import { parentDesk } from '../remote-desk.js';

export interface CoderInput {
  run: Run<OptimizeConfig>;
  iteration: number;
  /** The commit that the coder starts from. */
  champion: string;
  facts: CoderFacts;
  feedback: string[];
  turn: Turn;
}

interface Work extends Pick<Harvest, 'trouble' | 'overtime'> {
  commit: string | null;
  summary: string;
}

/** One coder's turn. It comes back with no harvest if a budget or a stop cut it short. */
export async function coder(input: CoderInput): Promise<Turn> {
  const { run, iteration, turn } = input;
  const self: Caller = {
    run,
    name: coderPath(iteration, turn.coder),
    place: { iteration, team: turn.coder },
    desk: parentDesk(),
    recorder: new Recorder(run.config.state_dir, { eventCount: 0 }),
    nextCall: () => ++turn.calls,
    onResult: ({ trials = [] }) => turn.trials.push(...trials),
  };

  try {
    const work = await code(self, input);
    // The work is paid for, so a stop must not lose it.
    turn.harvest = await pausingIfPatched(self.desk, () =>
      CancellationScope.nonCancellable(() => gather(input, work)),
    );
    for (const entry of turn.harvest.entries)
      self.recorder.add(self.place, { type: 'submitted', entry });
  } catch (error) {
    const cutShort =
      CancellationScope.current().consideredCancelled || error instanceof OutOfBudget;
    const trouble = rootMessage(error);
    if (!cutShort) turn.harvest = { entries: [], unchanged: null, trouble, overtime: false };
  }
  await self.recorder.flush();
  return turn;
}

/** The evaluator is the judge, so the edits of a coder that crashed or hung still count. */
async function code(self: Caller, { run, champion, facts, feedback }: CoderInput): Promise<Work> {
  const workspace = { name: `${self.name}/work`, base: champion, start: champion };
  const free = isFree(run.config, facts.coder);
  const priceKey = priceKeyOf(run.config, facts.coder);
  try {
    const question = { workspace, attempt: 1, feedback, facts, oneGo: true, free, priceKey };
    const { answer, commit } = await ask(self, { role: 'coder', ...question });
    return { commit, summary: clip(answer.summary, 2000), trouble: null, overtime: false };
  } catch (error) {
    if (!(error instanceof NoAnswer)) throw error;
    const { last, message } = error;
    const commit = ('commit' in last && last.commit) || null;
    return { commit, summary: '', trouble: message, overtime: 'overtime' in last };
  }
}

async function gather({ run, champion, turn }: CoderInput, work: Work): Promise<Harvest> {
  const { commit, summary, overtime } = work;
  const take = activity('takeEntries', `take the candidates of ${turn.coder}`);
  const request = { lab: labOf(run), parent: champion, trials: turn.trials, commit, summary };
  const { entries, unchanged, problem } = await take(request);
  return { entries, unchanged, overtime, trouble: work.trouble ?? problem };
}
