import { isDiskFull, messageOf } from '../../schemas/errors.js';
import type { JournalEvent } from '../../schemas/events.js';
import type { RunView } from '../../schemas/view.js';
import { canonicalFiles, writeFiles, writeReport } from '../../state/canonical/index.js';
import { requestStop } from '../../state/stop-request.js';
import { withJournal } from './journals.js';
import { notify } from './notify.js';

const FREQUENT_EVENTS: JournalEvent['type'][] = [
  'call_started',
  'call_finished',
  'planned',
  'executed',
];

function isStop(event: JournalEvent): boolean {
  return event.type === 'steered' && event.order.type === 'stop' && event.order.when === 'now';
}

async function updateFiles(stateDir: string, view: RunView, events: JournalEvent[]): Promise<void> {
  const finishing = events.some(({ type }) => type === 'run_finished');
  const reopening = events.some(
    (event) => event.type === 'run_started' && event.previous_execution,
  );
  const live = view.config.report && events.some(({ type }) => !FREQUENT_EVENTS.includes(type));
  if (finishing || reopening || live) await writeReport(stateDir, view);

  await writeFiles(stateDir, canonicalFiles(view, events));
}

/**
 * Appends events to the journal, and brings the files that they touch up to date. The run needs
 * only the journal, so trouble with those files is returned as a `problem` to show to the user.
 */
export async function record({
  stateDir,
  events,
}: {
  stateDir: string;
  events: JournalEvent[];
}): Promise<{ problem: string } | undefined> {
  if (events.some(isStop)) await requestStop(stateDir);

  let problem: string | undefined;
  const { fresh, runId } = await withJournal(stateDir, async (journal) => {
    const fresh = await journal.append(events);
    const view = journal.view();
    if (!view) return { fresh: [], runId: '' };

    await updateFiles(stateDir, view, events).catch((error: unknown) => {
      if (isDiskFull(error)) throw error;
      // A draft has a new name each time, and the same problem should be reported once.
      problem = messageOf(error).replace(/\.draft-[\w-]+/g, '');
    });
    return { fresh, runId: view.run_id };
  });

  for (const event of fresh) await notify(stateDir, runId, event);
  return problem === undefined ? undefined : { problem };
}
