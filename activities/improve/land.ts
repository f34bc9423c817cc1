import type { BlobRef } from '../../schemas/parts.js';
import { projectOf, type RunInfo } from '../../schemas/project.js';
import { putBlob } from '../../state/blobs.js';
import { abandonAfter, currentCutoff } from '../cutoff.js';
import { advance, changedFiles, diffText } from '../git/index.js';
import { notMoved, publishBranch } from '../run/merge.js';

const MOST_FILES_NAMED = 200;
/** Less than the activity has after its cutoff, so that it can still return. */
const MOVE_SECONDS = 5;

/** Either branch may have moved when this is cut off, so the change counts as landed all the same. */
async function moveBranches(run: RunInfo, from: string, to: string): Promise<string | null> {
  const cutoff = currentCutoff() ?? new AbortController().signal;
  const moving = advance(projectOf(run), { from, to }).then(() => publishBranch(run, to));
  return abandonAfter(cutoff, MOVE_SECONDS, moving).catch((error: unknown) => {
    if (!cutoff.aborted) throw error;
    return notMoved(run, error);
  });
}

export async function landChange({
  run,
  parent,
  commit,
}: {
  run: RunInfo;
  parent: string;
  commit: string;
}): Promise<{ files: string[]; diff: BlobRef; privateReason: string | null }> {
  const project = projectOf(run);
  const changed = await changedFiles(project, parent, commit);
  const diff = await putBlob(project.stateDir, await diffText(project, parent, commit));

  const files = changed.slice(0, MOST_FILES_NAMED).map(({ path }) => path);
  return { files, diff, privateReason: await moveBranches(run, parent, commit) };
}
