import { setTimeout as sleep } from 'node:timers/promises';
import { type Command, Option } from 'commander';
import { JournalFollower } from '../client/follow.js';
import { requireIdentity } from '../client/runs.js';
import type { JournalEvent } from '../schemas/events.js';
import { inOrder } from '../state/fold/order.js';
import { Journal } from '../state/journal.js';
import { print, printJson } from '../system/terminal.js';
import { logDetails } from '../views/jobs.js';
import { logLine } from '../views/log-line.js';
import { requireView, runCommand, type StateDirFlags, stateDirOf } from './input/state-dir.js';

function printEvent(event: JournalEvent): void {
  const line = logLine(event);
  if (line) print([`${event.at} ${line}`, ...logDetails(event)].join('\n'));
}

export function register(command: Command): void {
  const description = 'Print what a run has done so far.';
  runCommand(command, description, 'cih logs --follow')
    .option('--json', 'print every event, as one JSON list')
    .addOption(
      new Option('-f, --follow', 'keep printing while the run is running').conflicts('json'),
    )
    .action(async (flags: StateDirFlags & { follow?: boolean }) => {
      const stateDir = await stateDirOf(flags);
      await requireView(stateDir);
      if (flags.json) return printJson(inOrder(await new Journal(stateDir).catchUp()));

      const follower = new JournalFollower(stateDir, printEvent);
      if ((await follower.poll())?.finished_at || !flags.follow) return;

      const { LivenessProbe } = await import('../client/liveness.js');
      const probe = new LivenessProbe(stateDir, await requireIdentity(stateDir), {});
      while (!(await follower.poll())?.finished_at && (await probe.isAlive())) await sleep(100);
    });
}
