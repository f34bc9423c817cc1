import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { JournalFollower } from '../../client/follow.js';
import { isExported, isOwned } from '../../client/runs.js';
import type { RunView } from '../../schemas/view.js';
import { statePaths } from '../../state/paths.js';
import { runningTeams } from '../../views/improve/teams.js';
import { type OpenCall, takeOpenCalls } from './open-calls.js';
import { OwnerSupervisor, waitsForPerson } from './owner.js';

const POLL_MS = 100;

/** Teams often get their calls moments apart, and a host that works in batches wants them together. */
const BATCH_MS = 1500;

/** Short, since the folder's name may be a typo. */
const START_SECONDS = 15;

export interface Next {
  /** Null while the run is starting. */
  view: RunView | null;
  ended: boolean;
  calls: OpenCall[];
}

/** A script may ask straight after it has put `cih run` in the background. */
export async function awaitStart(stateDir: string, waitSeconds: number): Promise<void> {
  const { identity, run } = statePaths(stateDir);
  if (existsSync(identity) || existsSync(run)) return;

  const deadline = Date.now() + Math.min(waitSeconds, START_SECONDS) * 1000;
  while (Date.now() < deadline && !existsSync(run) && !(await isOwned(stateDir))) {
    await sleep(POLL_MS);
  }
}

/** Returns with calls, at the run's end, when it waits for a person, or when the time is up. */
export async function next(
  stateDir: string,
  { waitSeconds, workingOn }: { waitSeconds: number; workingOn: string[] },
): Promise<Next> {
  const follower = new JournalFollower(stateDir);
  const supervisor = new OwnerSupervisor(stateDir);
  const calls: OpenCall[] = [];
  let deadline = Date.now() + waitSeconds * 1000;

  for (;;) {
    const view = await follower.current();
    if (await isExported(stateDir, view)) return { view, ended: true, calls: [] };
    if (waitsForPerson(view)) return { view, ended: false, calls };
    await supervisor.ensure();

    const taken = [...workingOn, ...calls.map(({ id }) => id)];
    if (!view?.wait) calls.push(...(await takeOpenCalls(stateDir, view, taken)));
    if (calls.length > 0) deadline = Math.min(deadline, Date.now() + BATCH_MS);

    const running = runningTeams(view);
    const complete = calls.length > 0 && calls.length + workingOn.length >= running.length;
    if (complete || Date.now() >= deadline) return { view, ended: false, calls };
    await sleep(POLL_MS);
  }
}
