import { open, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Recording, Trial } from '../../../../rules/gate/replay/calls.js';
import type { CallOutcome } from '../../../../rules/gate/replay/compare.js';
import type { Environment } from '../../../process/environment.js';
import { shell } from '../../../process/run.js';
import { launch } from '../../launch.js';
import type { RecordRequest, Replayer, TestCheckout } from '../runner.js';
import { removeBytecode, withShims } from './environment.js';
import type { Interpreter } from './interpreter.js';
import { type Invocation, runPython } from './run.js';

const REPLAY_SECONDS = 30;
/** For imports, and for the call that is running when the time is up. */
const GRACE_SECONDS = 30;
const HANG_SECONDS = 60;
const MOST_LOG_BYTES = 32 * 2 ** 20;

/** Writes the plan, runs the work, and reads the log as far as its lines are whole. */
async function logOf<T>(
  checkout: TestCheckout,
  plan: object,
  work: (planFile: string) => Promise<unknown>,
): Promise<T[]> {
  const [file, log] = [join(checkout.scratch, 'replay-plan'), join(checkout.scratch, 'replay-log')];
  await writeFile(file, JSON.stringify({ ...plan, log }));
  await removeBytecode(checkout.root);
  const handle = await open(log, 'w+');
  try {
    await work(file);
    const size = Math.min((await handle.stat()).size, MOST_LOG_BYTES);
    const { buffer } = await handle.read(Buffer.alloc(size), 0, size, 0);
    const lines = buffer.toString().split('\n').slice(0, -1);
    return lines.filter((line) => /^\{"event".*\}$/.test(line)).map((line) => JSON.parse(line));
  } finally {
    await handle.close();
  }
}

export function pythonReplayer(
  python: Interpreter,
  env: Environment,
  invocationAt: (checkout: TestCheckout) => Promise<Invocation>,
): Replayer {
  return {
    async record({ run, ...targets }: RecordRequest, checkout): Promise<Recording> {
      const timeoutSeconds = checkout.project.settings.test_timeout;
      const invocation = await invocationAt(checkout);
      type Entry = Recording['calls'][number] | Recording['skipped'][number];
      const entries = await logOf<Entry>(checkout, targets, async (plan) => {
        // One seed, so that both sides go through a set in the same order.
        const recording = await withShims(
          { ...invocation.env, CIH_PYTHON_CALLS: plan, PYTHONHASHSEED: '1' },
          checkout,
        );
        return 'command' in run
          ? launch(checkout, { argv: shell(run.command), env: recording, timeoutSeconds })
          : runPython(
              { ...invocation, env: recording },
              { ...run, timeoutSeconds, hangSeconds: HANG_SECONDS },
              checkout,
            );
      });
      return {
        calls: entries.filter((entry) => 'id' in entry),
        skipped: entries.filter((entry) => 'skipped' in entry),
      };
    },

    async replay(trials: Trial[], seed, checkout): Promise<CallOutcome[]> {
      const recorded = [...new Set(trials.map(({ call }) => call))];
      const calls = trials.map(({ call, vary }) => ({ of: recorded.indexOf(call), vary }));
      const plan = { recorded, calls, seconds: REPLAY_SECONDS };
      const entries = await logOf<{ index: number; outcome: CallOutcome }>(checkout, plan, (file) =>
        launch(checkout, {
          argv: [python.executable, '-m', 'cih_gate.replay.run', file],
          env: { ...env, PYTHONHASHSEED: String(seed) },
          timeoutSeconds: REPLAY_SECONDS + GRACE_SECONDS,
        }),
      );
      const outcomes: CallOutcome[] = [];
      for (const { index, outcome } of entries) outcomes[index] = outcome;
      return outcomes;
    },
  };
}
