import { mkdir, rename } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import type { MemoryEntry } from '../../../schemas/memory/entry.js';
import { withLock } from '../../../state/lock.js';
import { entryAt } from '../../../system/files.js';
import { readEntry } from './entry-file.js';
import { corpusFolder, memoryLock, readCorpus } from './folder.js';
import { type FileProblem, problemsOf } from './validate.js';

interface Promotion {
  promoted: { from: string; to: string }[];
  /** Of the drafts that stay where they are. */
  problems: FileProblem[];
}

function corpusPathOf(memoryDir: string, { path, header }: MemoryEntry): string {
  const name = basename(path);
  const numbered = header.issueNumber === null || /^\d+(-|\.md$)/.test(name);
  const folder = corpusFolder(memoryDir, header.domain);
  return join(folder, numbered ? name : `${header.issueNumber}-${name}`);
}

/** Moves each valid draft into the corpus with one rename, so it is always in exactly one place. */
export function promote(
  memoryDir: string,
  drafts: string[],
  allowed: string[] | null,
): Promise<Promotion> {
  return withLock(memoryLock(memoryDir, 'promote'), async () => {
    const corpus = await readCorpus(memoryDir);
    const result: Promotion = { promoted: [], problems: [] };

    for (const from of drafts) {
      const draft = await readEntry(from);
      const problems = problemsOf(draft, { memoryDir, allowed, others: corpus });
      const to = draft.entry && corpusPathOf(memoryDir, draft.entry);
      if (to && problems.length === 0 && (await entryAt(to))) {
        const message = `${to} exists; give the draft another name`;
        problems.push({ file: from, line: 1, message });
      }
      result.problems.push(...problems);
      if (!to || problems.length > 0) continue;

      await mkdir(dirname(to), { recursive: true });
      await rename(from, to);
      corpus.push({ ...draft, path: to });
      result.promoted.push({ from, to });
    }
    return result;
  });
}
