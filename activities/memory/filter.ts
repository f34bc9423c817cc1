import { basename, relative } from 'node:path';
import { refName } from '../../rules/memory/references.js';
import { covers, keyOf, resolutionsOf, sourcesOf } from '../../rules/memory/resolutions.js';
import { trivialByContent, trivialByTitle } from '../../rules/memory/triage.js';
import type {
  History,
  Merged,
  MergedWork,
  Resolution,
  Skipped,
} from '../../schemas/memory/work.js';
import { Unavailable } from '../github/gh.js';
import type { EntryFile } from './corpus/entry-file.js';

interface WorkFilter {
  memoryDir: string;
  /** The drafts and the corpus. */
  known: EntryFile[];
  /** Stands for the repo in ids, where its history has no address. */
  folderName: string;
  filter: boolean;
}

/** A file that a person has broken while editing it still has its issue's number in its name. */
function isAbout({ entry, path }: EntryFile, resolution: Resolution): boolean {
  if (entry) return covers(entry.header, resolution);
  return basename(path).startsWith(`${keyOf(resolution)}-`);
}

/** Sorts merged work into what needs a draft, and what does not and why. */
export async function filterWork(
  { repo, merged }: History,
  { memoryDir, known, folderName, filter }: WorkFilter,
  signal: AbortSignal,
): Promise<{ wanted: Resolution[]; skipped: Skipped[] }> {
  const skipped: Skipped[] = [];
  const skip = ({ name, title }: Merged, reason: string) => skipped.push({ name, title, reason });
  const distilled = new Map(
    known.flatMap(({ entry, path }) =>
      (entry?.header.distilledFrom ?? []).map((source) => [source, relative(memoryDir, path)]),
    ),
  );

  const works: MergedWork[] = [];
  for (const each of merged) {
    signal.throwIfAborted();
    const [existing] = sourcesOf(each).flatMap((source) => distilled.get(source) ?? []);
    const reason = existing ? `already in ${existing}` : filter && trivialByTitle(each);
    if (reason) {
      skip(each, reason);
      continue;
    }
    const work = await each.read().catch((error: unknown) => {
      if (!(error instanceof Unavailable)) throw error;
      skip(each, `GitHub does not give its files (${error.message})`);
    });
    if (!work) continue;
    const trivial = filter && trivialByContent(work);
    if (trivial) skip(each, trivial);
    else works.push(work);
  }

  const wanted: Resolution[] = [];
  for (const resolution of resolutionsOf(works, repo, repo?.name ?? folderName)) {
    const file = known.find((each) => isAbout(each, resolution));
    if (!file) {
      wanted.push(resolution);
      continue;
    }
    const subject = resolution.issue ? `its issue, ${refName(resolution.issue)}, is ` : '';
    const reason = `${subject}already in ${relative(memoryDir, file.path)}`;
    for (const work of resolution.works) skip(work, reason);
  }
  return { wanted, skipped };
}
