import { existsSync, statSync } from 'node:fs';
import { Damaged } from '../schemas/errors.js';
import { readFinalState, readIdentity } from '../state/identity.js';
import { readView } from '../state/journal.js';
import { statePaths } from '../state/paths.js';
import { signingKey } from '../state/signing.js';
import { isExported } from './runs.js';

/** Throws `Damaged` if a file that the run needs to go on is lost. It starts no server. */
export async function assertIntact(stateDir: string): Promise<void> {
  const identity = await readIdentity(stateDir);
  await readFinalState(stateDir);
  if (!identity || identity.cluster) return;

  const { history } = statePaths(stateDir);
  const present = existsSync(history);
  if (present) await signingKey(stateDir, 'fail');
  if (present && statSync(history).size > 0) return;

  // The server would make a new database. Only a finished run can go on in that, from its final state.
  const view = await readView(stateDir);
  if (view && !(await isExported(stateDir, view))) {
    throw new Damaged(history, present ? 'it is empty' : 'it is missing');
  }
}
