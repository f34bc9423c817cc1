import { readFile } from 'node:fs/promises';
import { totalmem } from 'node:os';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { hostPid } from '../../../sandbox/host-pid.js';
import type { SuiteRequest } from '../runner.js';
import type { PytestLog } from './run-log.js';

const TICK_MS = 100;
const LONGEST_TICK_SECONDS = 2;
const LEAST_FOR_IMPORTS = 30;
const SECONDS_TO_EXIT = 5;
/** To find a process on the host is dear, and most runs end before one could fill the memory. */
const SECONDS_TO_SWELL = 0.5;

export type Trouble = { kind: 'hang'; seconds: number } | { kind: 'memory' } | { kind: 'timeout' };

/** An endless loop often allocates, and would take the machine down before its time is up. */
async function isGluttonous(pid: number): Promise<boolean> {
  const status = await readFile(`/proc/${pid}/status`, 'utf8').catch(() => '');
  const kilobytes = Number(/^RssAnon:\s*(\d+)/m.exec(status)?.[1] ?? 0);
  return kilobytes * 1024 > Math.min(totalmem(), process.constrainedMemory() || Infinity) / 2;
}

function limitFor(journal: PytestLog, request: SuiteRequest): number {
  const { hangSeconds, hungBefore, timeoutSeconds } = request;
  const ids = [...journal.busy.values()].map(({ id }) => id);
  if (journal.stage === 'starting') return timeoutSeconds;
  if (ids.length === 0 || ids.includes(null)) {
    return Math.min(timeoutSeconds, Math.max(hangSeconds, LEAST_FOR_IMPORTS));
  }
  const allHungBefore = ids.every((id) => id && hungBefore?.ids.includes(id));
  return allHungBefore ? Math.min(hangSeconds, hungBefore?.seconds ?? hangSeconds) : hangSeconds;
}

/** Follows a running pytest until it is in trouble, or `ended` says that it is over. */
export async function watch(
  journal: PytestLog,
  request: SuiteRequest,
  ended: AbortSignal,
  isLastStep: boolean,
): Promise<Trouble | null> {
  let [elapsed, silent, steps, last] = [0, 0, journal.steps, performance.now()];
  const onHost = new Map<number, number>();

  for (;;) {
    await sleep(TICK_MS, undefined, { signal: ended }).catch(() => {});
    if (ended.aborted) return null;
    await journal.catchUp();

    // A long tick means that the machine slept.
    const now = performance.now();
    const tick = Math.min((now - last) / 1000, LONGEST_TICK_SECONDS);
    const progressed = journal.steps !== steps;
    [elapsed, silent, steps, last] = [
      elapsed + tick,
      progressed ? 0 : silent + tick,
      journal.steps,
      now,
    ];

    // The test that is running when the time is up gets its own limit, so that a hang is named.
    if (progressed && elapsed > request.timeoutSeconds && !journal.finished) {
      return { kind: 'timeout' };
    }
    // A thread that a test left running keeps pytest alive after its last report.
    const lingers = isLastStep && journal.finished && journal.stage === 'planned';
    const seconds = lingers ? SECONDS_TO_EXIT : limitFor(journal, request);
    if (silent > seconds) return { kind: 'hang', seconds };
    if (elapsed < SECONDS_TO_SWELL) continue;
    for (const pid of journal.busy.keys()) {
      const found = onHost.get(pid) ?? (await hostPid(pid, dirname(journal.path)));
      onHost.set(pid, found);
      if (await isGluttonous(found)) return { kind: 'memory' };
    }
  }
}
