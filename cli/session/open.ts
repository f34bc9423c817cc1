import { emitKeypressEvents, type Interface, type Key } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { currentRepo, latestRunOn, targetsAround } from '../../client/runs.js';
import { shellWord } from '../../rules/text.js';
import { readIdentity } from '../../state/identity.js';
import { realPath } from '../../system/paths.js';
import { say } from '../../system/terminal.js';
import { oneLine } from '../../system/text.js';
import type { ClusterFlags } from '../../workers/cluster.js';
import { type StateDirFlags, stateDirOf } from '../input/state-dir.js';
import { nextStep, printStatus, resumeHint } from '../output/result.js';
import { INTERRUPTED, interruption } from '../running/interrupt.js';
import type { RunLocation } from './commands/command.js';
import { openDisplay } from './display.js';
import { Session } from './session.js';
import { linesOf, span } from './span.js';

const POLL_MS = 200;
const LAST_ORDERS_MS = 15_000;

const WELCOME = `
There is no run here yet. Start one, for example:
  /run --mode until-converged --budget-usd 20
  /run fleet.yaml
  /run tickets/login.md, or a GitHub issue's number or URL
Tab completes the flags, and /help lists the commands.`;

function runLocationOf({ stateDir, targetRepo }: StateDirFlags): RunLocation {
  return {
    ...(stateDir !== undefined && { state_dir: realPath(stateDir) }),
    ...(targetRepo !== undefined && { target_repo: realPath(targetRepo) }),
  };
}

async function attachTo(session: Session, folder: string | null): Promise<void> {
  if (folder && (await readIdentity(folder)) && !session.run) await session.attach(folder);
}

/** A session with no run attaches to one that appears, say from another terminal. */
async function findRun(session: Session, location: RunLocation): Promise<void> {
  if (session.run) return;
  const targets = location.target_repo ? [location.target_repo] : targetsAround();
  await attachTo(session, location.state_dir ?? (await latestRunOn(targets)));
}

/** What stays on the screen after the session. */
function printExitSummary({ run, pending }: Session): void {
  if (run?.view) printStatus(run.stateDir, run.view, false);
  for (const line of pending) say(`This may not have reached the run: ${oneLine(line)}`);
  if (!run || run.view?.finished_at) return;

  const next = run.view ? nextStep(run.stateDir, run.view) : ` ${resumeHint(run.stateDir)}`;
  say(
    run.owner === 'nobody'
      ? `The run is saved. Go on with:${next}`
      : `The run goes on. Come back with: cih attach --state-dir ${shellWord(run.stateDir)}`,
  );
}

/** Runs the full-terminal session until the user leaves it. */
export async function openSession(flags: StateDirFlags & ClusterFlags): Promise<void> {
  const { address, namespace, taskQueue } = flags;
  const location = runLocationOf(flags);
  const session = new Session(location, { address, namespace, taskQueue });
  const title = location.state_dir ?? location.target_repo ?? currentRepo();
  session.transcript.add([[span('cih ', 'accent'), span(title, 'strong')]]);
  await attachTo(session, await stateDirOf(flags).catch(() => null));
  if (!session.run) session.transcript.add(linesOf(WELCOME));

  const display = openDisplay(
    (width, height) => session.frame(width, height),
    (text) => session.showOutput(text),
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
      await findRun(session, location);
      await session.poll();
      display.draw();
      await sleep(POLL_MS);
    }
    await Promise.race([session.queue, sleep(LAST_ORDERS_MS, null, { ref: false })]);
  } finally {
    await session.close();
    display.close();
  }

  await session.poll();
  printExitSummary(session);
  process.exitCode = session.exitStatus;
}
