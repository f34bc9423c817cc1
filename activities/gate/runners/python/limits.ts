import { readFile } from 'node:fs/promises';
import { totalmem } from 'node:os';
import { dirname } from 'node:path';
import { hostPid } from '../../../sandbox/host-pid.js';
import type { SuiteRequest } from '../runner.js';
import type { ToolTimer } from '../tool-timer.js';
import type { RunLog } from './run-log.js';

const LEAST_FOR_IMPORTS = 30;
const SECONDS_TO_EXIT = 5;
/** Finding a process on the host is slow, and most runs end before one could fill the memory. */
const SECONDS_BEFORE_MEMORY_CHECK = 0.5;

export type StopReason =
  { kind: 'hang'; seconds: number } | { kind: 'memory' } | { kind: 'timeout' };

export function mostBytes(): number {
  return Math.floor(Math.min(totalmem(), process.constrainedMemory() || Infinity) / 2);
}

/** An endless loop often allocates, and would take the machine down before its time is up. */
async function usesTooMuchMemory(pid: number): Promise<boolean> {
  const status = await readFile(`/proc/${pid}/status`, 'utf8').catch(() => '');
  const kilobytes = Number(/^RssAnon:\s*(\d+)/m.exec(status)?.[1] ?? 0);
  return kilobytes * 1024 > mostBytes();
}

function limitFor(log: RunLog, request: SuiteRequest): number {
  const { hangSeconds, hungBefore, timeoutSeconds } = request;
  const ids = [...log.running.values()].map(({ id }) => id);
  // Django's migrations may take long.
  if (log.stage === 'starting' && ids.length === 0) return timeoutSeconds;
  if (ids.length === 0 || ids.includes(null)) {
    return Math.min(timeoutSeconds, Math.max(hangSeconds, LEAST_FOR_IMPORTS));
  }
  const allHungBefore = ids.every((id) => id && hungBefore?.ids.includes(id));
  return allHungBefore ? Math.min(hangSeconds, hungBefore?.seconds ?? hangSeconds) : hangSeconds;
}

/** What the `ToolTimer` polls. With `isLastStep`, the command does nothing more after these tests. */
export function limitCheck(
  log: RunLog,
  request: SuiteRequest,
  toolTimer: ToolTimer,
  isLastStep: boolean,
): () => Promise<StopReason | null> {
  const onHost = new Map<number, number>();

  return async () => {
    const steps = log.steps;
    await log.catchUp();
    const progressed = log.steps !== steps;
    if (progressed) toolTimer.silent = 0;
    const { elapsed, silent } = toolTimer;

    // The test that is running when the time is up gets its own limit, so that a hang is named.
    if (progressed && elapsed > request.timeoutSeconds && !log.finished) {
      return { kind: 'timeout' };
    }
    // A thread that a test left running keeps Python alive after its last report.
    const lingers = isLastStep && log.finished && log.stage === 'planned';
    const seconds = lingers ? SECONDS_TO_EXIT : limitFor(log, request);
    if (silent > seconds) return { kind: 'hang', seconds };
    if (elapsed < SECONDS_BEFORE_MEMORY_CHECK) return null;
    for (const pid of log.running.keys()) {
      const found = onHost.get(pid) ?? (await hostPid(pid, dirname(log.path)));
      onHost.set(pid, found);
      if (await usesTooMuchMemory(found)) return { kind: 'memory' };
    }
    return null;
  };
}
