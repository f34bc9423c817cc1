import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { awakeTimer } from '../../../process/awake-timer.js';
import type { Environment } from '../../../process/environment.js';
import { type ProcessResult, shell } from '../../../process/run.js';
import { launch } from '../../launch.js';
import type { SuiteRequest, TestCheckout } from '../runner.js';
import { JsRunLog } from './run-log.js';

const POLL_MS = 250;
/** An open handle can keep the tool alive for ever after its last test. */
const LINGER_SECONDS = 5;

export interface Attempt {
  journal: JsRunLog;
  ran: ProcessResult;
  /** It was ended because no test had finished for too long. */
  stalled: boolean;
}

/** One start of the tool. A loop that never yields defeats its own time-outs, so cih keeps watch. */
export async function attempt(
  { command, env }: { command: string; env: Environment },
  { timeoutSeconds, hangSeconds }: SuiteRequest,
  overtime: AbortSignal,
  site: TestCheckout,
): Promise<Attempt> {
  const journal = new JsRunLog(join(site.scratch, `journal-${randomUUID()}`), site);
  const stop = new AbortController();
  const stall = awakeTimer(hangSeconds, () => stop.abort());
  const linger = awakeTimer(LINGER_SECONDS, () => stop.abort());

  const running = launch(site, {
    argv: shell(command),
    env: { ...env, CIH_JOURNAL: journal.path },
    timeoutSeconds,
    stop: AbortSignal.any([stop.signal, overtime]),
  });
  const over = running.then(
    () => true,
    () => true,
  );

  try {
    do {
      const moved = await journal.catchUp();
      // A build or global set-up is bounded by the time-out alone.
      if (moved || journal.running.length === 0) stall.restart();
      if (!journal.ended) linger.restart();
    } while (!(await Promise.race([over, sleep(POLL_MS, false)])));
  } finally {
    stall.cancel();
    linger.cancel();
    stop.abort();
  }

  const ran = await running;
  await journal.catchUp();
  return { journal, ran, stalled: ran.ending === 'stopped' && !journal.ended };
}
