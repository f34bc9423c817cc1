import { dirname, relative } from 'node:path';
import { mostUseful, type Ranked, rank } from '../../../rules/memory/rank.js';
import { clip } from '../../../rules/text.js';
import type { EntryHeading } from '../../../schemas/memory/entry.js';
import type { MemoryQuery, Recalled } from '../../../schemas/memory/recalled.js';
import { oneLine, plain } from '../../../system/text.js';
import { readCorpus, usable } from './folder.js';

const LONGEST: [EntryHeading, number][] = [
  ['Problem', 700],
  ['Root Cause', 900],
  ['Solution', 900],
  ['Code Patterns', 1200],
  ['Design Choices', 500],
  ['Related Files', 600],
];

function recalled(memoryDir: string, { entry, reasons }: Ranked): Recalled {
  const { path, header, sections } = entry;
  return {
    path: relative(dirname(memoryDir), path),
    title: oneLine(header.title),
    summary: oneLine(header.summary, 500),
    domain: oneLine(header.domain),
    issueUrl: header.issueUrl && oneLine(header.issueUrl),
    reasons: reasons.map((reason) => oneLine(reason)),
    sections: LONGEST.filter(([heading]) => sections[heading] !== '').map(([heading, longest]) => ({
      heading,
      text: clip(plain(sections[heading]), longest),
    })),
  };
}

/** The best entries of the corpus for a prompt. Drafts and broken entries are skipped. */
export async function recall(
  memoryDir: string,
  query: MemoryQuery,
  most: number,
): Promise<Recalled[]> {
  const entries = usable(await readCorpus(memoryDir));
  const ranked = rank(entries, query);
  // An audit is about the whole repo, even if its brief has no word in common with an entry.
  const chosen = ranked.length === 0 && !query.domain ? mostUseful(entries) : ranked;
  return chosen.slice(0, most).map((each) => recalled(memoryDir, each));
}
