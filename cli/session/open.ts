import { emitKeypressEvents, type Interface, type Key } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { currentRepo, latestRunOn, targetsAround } from '../../client/runs.js';
import { shellWord } from '../../rules/text.js';
import { readIdentity } from '../../state/identity.js';
import { realPath } from '../../system/paths.js';
import { oneLine } from '../../system/text.js';
import type { ClusterFlags } from '../../workers/cluster.js';
import { type StateDirFlags, stateDirOf } from '../input/state-dir.js';
import { nextStep, printStatus, resumeHint } from '../output/result.js';
import { INTERRUPTED, interruption } from '../running/interrupt.js';
import { say } from '../terminal.js';
import type { Home } from './commands/command.js';
import { openDisplay } from './display.js';
import { linesOf, span } from './line.js';
import { Session } from './session.js';

const LOOK_MS = 200;
const LAST_ORDERS_MS = 15_000;

const WELCOME = `
There is no run here yet. Start one, for example:
  /run --mode until-converged --budget-usd 20
Tab completes its flags, and /help lists the commands.`;

function homeOf({ stateDir, targetRepo }: StateDirFlags): Home {
  return {
    ...(stateDir !== undefined && { state_dir: realPath(stateDir) }),
    ...(targetRepo !== undefined && { target_repo: realPath(targetRepo) }),
  };
}

async function attachTo({ helm }: Session, folder: string | null): Promise<void> {
  if (folder && (await readIdentity(folder)) && !helm.attached) await helm.attach(folder);
}

/** A session with no run takes up one that appears, say from another terminal. */
async function findRun(session: Session, home: Home): Promise<void> {
  if (session.helm.attached) return;
  const targets = home.target_repo ? [home.target_repo] : targetsAround();
  await attachTo(session, home.state_dir ?? (await latestRunOn(targets)));
}

/** What stays on the user's own screen. */
function farewell({ helm, pending }: Session): void {
  const run = helm.attached;
  if (run?.view) printStatus(run.stateDir, run.view, false);
  for (const line of pending) say(`This may not have reached the run: ${oneLine(line)}`);
  if (!run || run.view?.finished_at) return;

  const next = run.view ? nextStep(run.stateDir, run.view) : ` ${resumeHint(run.stateDir)}`;
  say(
    helm.runner === 'nobody'
      ? `The run is saved. Go on with:${next}`
      : `The run goes on. Come back with: cih attach --state-dir ${shellWord(run.stateDir)}`,
  );
}

/** Runs the full-terminal session until the user leaves it. */
export async function openSession(flags: StateDirFlags & ClusterFlags): Promise<void> {
  const { address, namespace, taskQueue } = flags;
  const home = homeOf(flags);
  const session = new Session(home, { address, namespace, taskQueue });
  const place = home.state_dir ?? home.target_repo ?? currentRepo();
  session.transcript.add([[span('cih ', 'accent'), span(place, 'strong')]]);
  await attachTo(session, await stateDirOf(flags).catch(() => null));
  if (!session.helm.attached) session.transcript.add(linesOf(WELCOME));

  const display = openDisplay(
    (width, height) => session.frame(width, height),
    (text) => session.hear(text),
  );
  interruption().addEventListener('abort', () => session.leave(INTERRUPTED));

  let drawing: NodeJS.Immediate | undefined;
  emitKeypressEvents(process.stdin, { escapeCodeTimeout: 50 } as unknown as Interface);
  process.stdin.on('keypress', (_text, key: Key) => {
    if (key.ctrl && key.name === 'l') display.redraw();
    else if (session.exitStatus === null) session.press(key);
    else if (key.ctrl && key.name === 'c') process.exit(INTERRUPTED);
    // One frame for all the keys that came together.
    clearImmediate(drawing);
    drawing = setImmediate(display.draw);
  });

  try {
    while (session.exitStatus === null) {
      await findRun(session, home);
      await session.look();
      display.draw();
      await sleep(LOOK_MS);
    }
    await Promise.race([session.turns, sleep(LAST_ORDERS_MS, null, { ref: false })]);
  } finally {
    await session.helm.release();
    display.close();
  }

  await session.look();
  farewell(session);
  process.exitCode = session.exitStatus;
}
