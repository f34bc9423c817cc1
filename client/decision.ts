import { fstatSync } from 'node:fs';
import { BadInput, Refusal } from '../schemas/errors.js';
import type { RunView } from '../schemas/view.js';
import { readView } from '../state/journal.js';
import { statePaths } from '../state/paths.js';
import { readDisposable, statAt, store } from '../system/files.js';
import { describeState } from '../views/status.js';
import type { RunPlan } from './plan.js';
import { isOwned, requireIdentity } from './runs.js';

/** A decision whose hash may be left out, to mean what was last shown. */
export type DecisionInput = { hash?: string | undefined } & (
  | { type: 'approve' }
  | { type: 'reject'; feedback: string }
);

/** What waits is not what the person last saw. */
export class NotShown extends Refusal {}

export function nothingWaits(view: RunView): Refusal {
  const wayOut = view.stopped_reason === 'stopped' ? ' Go on with cih resume.' : '';
  return new Refusal(
    `nothing in ${view.run_id} waits for approval. ${describeState(view)}${wayOut}`,
  );
}

/** A detached process prints into the run's log, which nobody has read. */
async function printsToLog(stateDir: string): Promise<boolean> {
  const log = await statAt(statePaths(stateDir).log);
  const output = fstatSync(process.stdout.fd);
  return log?.dev === output.dev && log.ino === output.ino;
}

export async function markShown(stateDir: string, { wait }: RunView): Promise<void> {
  if (await printsToLog(stateDir)) return;
  const { shown } = statePaths(stateDir);
  // Someone who may only read the state folder can still view the run.
  if (wait?.hash) await store(shown, wait.hash).catch(() => {});
}

/** True if the run took this very decision, and its process then died. */
async function wasCutOff(
  stateDir: string,
  view: RunView,
  { type, hash }: DecisionInput,
): Promise<boolean> {
  const last = view.steering.map(({ order }) => order).findLast((order) => 'hash' in order);
  const same = last?.type === type && last.hash === hash;
  return same && view.finished_at === null && !(await isOwned(stateDir));
}

/** Plans to give a run a person's decision, and to resume it from there. */
export async function planDecision(stateDir: string, input: DecisionInput): Promise<RunPlan> {
  if (
    input.type === 'reject' &&
    (typeof input.feedback !== 'string' || input.feedback.trim() === '')
  ) {
    throw new BadInput('a rejection needs feedback, so that the next try can do better');
  }
  const { run_id } = await requireIdentity(stateDir);
  const view = await readView(stateDir);
  if (!view) throw new Refusal(`nothing in ${run_id} waits for approval: it is still starting`);

  const hash =
    input.hash ?? (await readDisposable<string>(statePaths(stateDir).shown)) ?? undefined;
  const config = { ...view.config, state_dir: stateDir };
  const plan: RunPlan = { config, intent: {}, resumeLimits: {}, ended: null };
  const waiting = view.wait?.hash;

  if (!waiting) {
    if (await wasCutOff(stateDir, view, { ...input, hash })) return plan;
    throw nothingWaits(view);
  }
  if (hash !== waiting && input.hash === undefined) {
    throw new NotShown('nothing was decided, as what waits now had not been shown yet');
  }
  if (hash !== waiting) {
    throw new Refusal(
      `that decision is stale: it names ${hash}, and ${waiting} waits now; see it with cih status`,
    );
  }
  return { ...plan, intent: { orders: [{ ...input, hash: waiting }] } };
}
