import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { JournalFollower } from '../../client/follow.js';
import { isExported, isOwned } from '../../client/runs.js';
import type { RunView } from '../../schemas/view.js';
import { statePaths } from '../../state/paths.js';
import { teamsAtWork } from '../../views/status.js';
import { type HandedCall, handOut } from './hand-out.js';
import { OwnerKeeper, waitsForPerson } from './owner.js';

const LOOK_MS = 100;

/** Teams often get their calls moments apart, and a host that works in batches wants them together. */
const GATHER_MS = 1500;

/** Short, since the folder's name may be a slip. */
const BEGINNING_SECONDS = 15;

export interface Next {
  /** Null while the run is starting. */
  view: RunView | null;
  ended: boolean;
  calls: HandedCall[];
}

/** A script may ask straight after it has put `cih run` in the background. */
export async function awaitBeginning(stateDir: string, waitSeconds: number): Promise<void> {
  const { identity, run } = statePaths(stateDir);
  if (existsSync(identity) || existsSync(run)) return;

  const deadline = Date.now() + Math.min(waitSeconds, BEGINNING_SECONDS) * 1000;
  while (Date.now() < deadline && !existsSync(run) && !(await isOwned(stateDir))) {
    await sleep(LOOK_MS);
  }
}

/** Returns with calls, at the run's end, when it waits for a person, or when the time is up. */
export async function next(
  stateDir: string,
  { waitSeconds, workingOn }: { waitSeconds: number; workingOn: string[] },
): Promise<Next> {
  const follower = new JournalFollower(stateDir);
  const keeper = new OwnerKeeper(stateDir);
  const calls: HandedCall[] = [];
  let deadline = Date.now() + waitSeconds * 1000;

  for (;;) {
    const view = await follower.current();
    if (await isExported(stateDir, view)) return { view, ended: true, calls: [] };
    if (waitsForPerson(view)) return { view, ended: false, calls };
    await keeper.ensure();

    const taken = [...workingOn, ...calls.map(({ id }) => id)];
    if (!view?.wait) calls.push(...(await handOut(stateDir, view, taken)));
    if (calls.length > 0) deadline = Math.min(deadline, Date.now() + GATHER_MS);

    const atWork = teamsAtWork(view);
    const complete = calls.length > 0 && calls.length + workingOn.length >= atWork.length;
    if (complete || Date.now() >= deadline) return { view, ended: false, calls };
    await sleep(LOOK_MS);
  }
}
