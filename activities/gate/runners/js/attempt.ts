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
  log: JsRunLog;
  ran: ProcessResult;
  /** It was ended because no test had finished for too long. */
  stalled: boolean;
}

/** One start of the tool. A loop that never yields defeats its own time-outs, so cih times it too. */
export async function attempt(
  { command, env }: { command: string; env: Environment },
  { timeoutSeconds, hangSeconds }: SuiteRequest,
  deadline: AbortSignal,
  checkout: TestCheckout,
): Promise<Attempt> {
  const log = new JsRunLog(join(checkout.scratch, `log-${randomUUID()}`), checkout);
  const stop = new AbortController();
  const stall = awakeTimer(hangSeconds, () => stop.abort());
  const linger = awakeTimer(LINGER_SECONDS, () => stop.abort());

  const running = launch(checkout, {
    argv: shell(command),
    env: { ...env, CIH_JOURNAL: log.path },
    timeoutSeconds,
    stop: AbortSignal.any([stop.signal, deadline]),
  });
  const over = running.then(
    () => true,
    () => true,
  );

  try {
    do {
      const moved = await log.catchUp();
      // A build or global set-up is bounded by the time-out alone.
      if (moved || log.running.length === 0) stall.restart();
      if (!log.ended) linger.restart();
    } while (!(await Promise.race([over, sleep(POLL_MS, false)])));
  } finally {
    stall.cancel();
    linger.cancel();
    stop.abort();
  }

  const ran = await running;
  await log.catchUp();
  return { log, ran, stalled: ran.ending === 'stopped' && !log.ended };
}
