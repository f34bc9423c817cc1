import { join } from 'node:path';
import { isExported } from '../../client/runs.js';
import { Damaged, messageOf } from '../../schemas/errors.js';
import type { FinalState } from '../../schemas/run-state.js';
import type { RunView } from '../../schemas/view.js';
import { readFinalState, readIdentity } from '../../state/identity.js';
import { readView } from '../../state/journal.js';
import { statePaths } from '../../state/paths.js';
import { readScoped } from '../../state/scoped.js';
import { listIfPresent } from '../../system/files.js';
import { realPath, stateHome } from '../../system/paths.js';

interface Folder {
  stateDir: string;
  /** The config, as far as it could be read. */
  settings: { job?: unknown; target_repo?: unknown; continue_from?: unknown };
}

export type FinishedRun = Folder & { kind: 'finished'; view: RunView; finalState: FinalState };

export type RunFolder =
  | FinishedRun
  | (Folder & { kind: 'unfinished'; view: RunView })
  | (Folder & { kind: 'not_started' })
  | (Folder & { kind: 'damaged'; problem: string });

/** The entries with this prefix in each repo's folder of the state home. */
export async function foldersNamed(prefix: string): Promise<string[]> {
  const home = realPath(stateHome());
  const folders: string[] = [];
  for (const repo of await listIfPresent(home)) {
    const names = (await listIfPresent(join(home, repo))).filter((name) => name.startsWith(prefix));
    folders.push(...names.map((name) => join(home, repo, name)));
  }
  return folders;
}

/** Never throws, so that one damaged folder does not hide the others. */
async function readRunFolder(stateDir: string): Promise<RunFolder> {
  const folder: Folder = { stateDir, settings: {} };
  try {
    const identity = await readIdentity(stateDir);
    folder.settings = identity?.config ?? {};
    const view = await readView(stateDir);
    const finalState = await readFinalState(stateDir);
    if (!view && !finalState) {
      const settings = identity?.config ?? (await readScoped(stateDir))?.settings ?? {};
      return { stateDir, settings, kind: 'not_started' };
    }

    const paths = statePaths(stateDir);
    if (!identity) throw new Damaged(paths.identity, 'it is missing');
    if (!view) throw new Error(`${paths.events} holds no run; cih export rebuilds it`);
    folder.settings = { ...view.config };
    return finalState && (await isExported(stateDir, view))
      ? { ...folder, kind: 'finished', view, finalState }
      : { ...folder, kind: 'unfinished', view };
  } catch (error) {
    return { ...folder, kind: 'damaged', problem: messageOf(error) };
  }
}

/** Every run in the state home, each repo's together and oldest first. `known` ones are not read again. */
export async function readRunFolders(known: RunFolder[] = []): Promise<RunFolder[]> {
  const byFolder = new Map(known.map((run) => [run.stateDir, run]));
  const runs: RunFolder[] = [];
  for (const stateDir of (await foldersNamed('run-')).sort()) {
    runs.push(byFolder.get(stateDir) ?? (await readRunFolder(stateDir)));
  }
  return runs;
}
