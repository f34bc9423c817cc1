import { join } from 'node:path';
import type { Project } from '../../../schemas/project.js';
import { statePaths } from '../../../state/paths.js';
import { listIfPresent, readDisposable, store } from '../../../system/files.js';

/** What the user's environment is taken to hold: the dependencies of `commit`, less `lacking`. */
export interface Reference {
  commit: string;
  /** Requirements that an earlier run had to install. The user may have merged them since. */
  lacking: string[];
  /** A commit whose dependencies it may hold instead. */
  alternative?: string;
}

const referenceFile = (stateDir: string): string =>
  join(statePaths(stateDir).packages, 'reference');
const lackingFolder = (stateDir: string): string => join(statePaths(stateDir).packages, 'lacking');

export function readReference({ stateDir }: Project): Promise<Reference | null> {
  return readDisposable<Reference>(referenceFile(stateDir));
}

export function noteLacking({ stateDir }: Project, key: string, texts: string[]): Promise<void> {
  return store(join(lackingFolder(stateDir), key), texts);
}

/** For a change that the user may have checked out and installed, or not. */
export function storeEitherSide({ stateDir }: Project, base: string, head: string): Promise<void> {
  const reference: Reference = { commit: base, lacking: [], alternative: head };
  return store(referenceFile(stateDir), reference);
}

/** Called when a run starts at `commit`. `earlier` is the state folder of the run that it continues. */
export async function storeReference(
  { stateDir }: Project,
  commit: string,
  earlier: string | null,
): Promise<void> {
  const lacking = new Set<string>();
  if (earlier !== null) {
    const folder = lackingFolder(earlier);
    for (const key of await listIfPresent(folder)) {
      for (const text of (await readDisposable<string[]>(join(folder, key))) ?? [])
        lacking.add(text);
    }
  }
  await store(referenceFile(stateDir), { commit, lacking: [...lacking] } satisfies Reference);
}
