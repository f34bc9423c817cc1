import { Journal } from '../../state/journal.js';
import { withStateLock } from '../../state/lock.js';

const MOST_OPEN = 16;

interface OpenJournal {
  journal: Journal;
  /** Callers in this process queue here, which is quicker than polling the lock. */
  last: Promise<unknown>;
}

/** Kept open between activities, so that recording does not read the whole run again. */
const open = new Map<string, OpenJournal>();

/** Runs `work` on the up-to-date journal, while nothing else writes it or the files made from it. */
export function withJournal<T>(
  stateDir: string,
  work: (journal: Journal) => Promise<T>,
): Promise<T> {
  const entry = open.get(stateDir) ?? { journal: new Journal(stateDir), last: Promise.resolve() };
  open.delete(stateDir);
  open.set(stateDir, entry);
  for (const unused of [...open.keys()].slice(0, -MOST_OPEN)) open.delete(unused);

  const turn = entry.last.then(() =>
    withStateLock(stateDir, 'journal', async () => {
      await entry.journal.catchUp();
      return work(entry.journal);
    }),
  );
  entry.last = turn.catch(() => {});
  return turn;
}
