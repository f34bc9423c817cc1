import { BadInput, Refusal } from '../../schemas/errors.js';
import type { RunView } from '../../schemas/view.js';
import { type DetachFlags, startDetached } from '../detach.js';
import { type DriveOptions, driveRun } from '../drive-run.js';
import { Stalled } from '../errors.js';
import { RunEnded, sendOrder } from '../orders.js';
import type { RunPlan } from '../plan.js';

/** A stretch of this process's work on a run. */
export class Stint {
  active = true;
  /** What ended it, unless that was the run's end or `end`. */
  failure: unknown = null;
  /** How the run stood when the stint returned by itself. */
  outcome: RunView | null = null;
  /** Resolves once the run can take orders, or the stint is over. */
  readonly begun: Promise<void>;
  readonly over: Promise<void>;
  private readonly stopper = new AbortController();

  constructor({ config, intent }: RunPlan, options: DriveOptions) {
    let onUnderWay = (): void => {};
    this.begun = new Promise((resolve) => {
      onUnderWay = resolve;
    });

    const { signal } = this.stopper;
    // The caller's signal may outlive many runs, so it keeps no listener of one that is over.
    const end = (): void => this.stopper.abort();
    options.signal?.addEventListener('abort', end);
    this.over = driveRun(config, { ...options, ...intent, signal, onUnderWay })
      .then((view) => {
        this.outcome = view;
      })
      .catch((error) => {
        if (!signal.aborted) this.failure = error;
      })
      .then(() => {
        options.signal?.removeEventListener('abort', end);
        this.active = false;
        onUnderWay();
      });
  }

  end(): Promise<void> {
    this.stopper.abort();
    return this.over;
  }
}

export type Arguments = () => string[] | Promise<string[]>;

/** Leaves the work to a `cih` command in the background. Throws what that could not get past. */
export async function handOver(
  { config, intent }: RunPlan,
  args: Arguments,
  options: DriveOptions & DetachFlags,
): Promise<void> {
  const stateDir = config.state_dir;
  // The command would give these too, but perhaps only after the caller has seen the old wait.
  for (const order of intent.reopen ? [] : (intent.orders ?? [])) {
    await sendOrder(stateDir, order, options).catch((error) => {
      // The new process may be what a stalled run needs.
      if (!(error instanceof RunEnded || error instanceof Stalled)) throw error;
    });
  }

  const { exitCode, said, view } = await startDetached(stateDir, await args(), options);
  const why = said.replace(/^[\s\S]*^cih: /m, '');
  if (exitCode === 2) throw new BadInput(why);
  if (exitCode === 1 && view?.status !== 'failed') throw new Refusal(why);
  if (exitCode === 3 && !view?.wait) throw new Refusal(why);
}
