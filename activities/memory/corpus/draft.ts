import { lstat } from 'node:fs/promises';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { asSectionBody } from '../../../rules/markdown.js';
import { guessDomain, type KnownEntries, namedDomain } from '../../../rules/memory/domain.js';
import { inOwnWords } from '../../../rules/memory/own-words.js';
import { inOrder, refName } from '../../../rules/memory/references.js';
import { keyOf, sourcesOf } from '../../../rules/memory/resolutions.js';
import { isGenerated } from '../../../rules/memory/triage.js';
import { slug } from '../../../rules/memory/words.js';
import { clip } from '../../../rules/text.js';
import type { Distilled } from '../../../schemas/memory/distilled.js';
import {
  type EntryHeader,
  type EntrySections,
  HEADINGS,
  NOT_STATED,
} from '../../../schemas/memory/entry.js';
import type { Resolution } from '../../../schemas/memory/work.js';
import { writeAtomically } from '../../../system/files.js';
import { oneLine, plain } from '../../../system/text.js';
import { draftFolder } from './folder.js';

const MOST_FILES = 40;
const LONGEST_SECTION = 12_000;
const NO_MODEL = "> Written without a model, from the merged work's own text and diff.";
const GUESSED = '> Its domain is a guess.';

export interface Authored {
  agent: string;
  answer: Distilled;
}

function bullets(items: string[]): string {
  return items.map((item) => `- ${oneLine(item, 1000)}`).join('\n');
}

function relatedFiles({ works }: Resolution): string {
  const files = works.flatMap((work) => work.files).filter(({ path }) => !isGenerated(path));
  const largest = files.toSorted((a, b) => b.added + b.deleted - a.added - a.deleted);
  const paths = [...new Set(largest.map(({ path }) => path))].slice(0, MOST_FILES).sort();
  return bullets(paths.map((path) => (/^[\w./@+-]+$/.test(path) ? path : `\`${path}\``)));
}

function relatedIssues({ works }: Resolution): string {
  return bullets([
    ...works.map(({ name, title }) => `${name}: ${title}`),
    ...inOrder(works.flatMap(({ others }) => others)).map(
      (ref) => `${refName(ref)}: resolved by the same work`,
    ),
  ]);
}

function compose(resolution: Resolution, authored: Authored | null, shelves: KnownEntries) {
  const given = Object.entries(authored?.answer ?? {}).filter(([, value]) =>
    oneLine(String(value)),
  );
  const own = inOwnWords(resolution);
  const said = { ...own, ...(Object.fromEntries(given) as Partial<Distilled>) };
  const names = (list: string[]) => list.flatMap((name) => oneLine(name, 60) || []).slice(0, 12);
  const title = oneLine(said.title, 150) || resolution.id;
  const domain = namedDomain(said.domain ?? '', shelves);

  const header: EntryHeader = {
    id: resolution.id,
    category: said.category,
    domain: domain ?? guessDomain(resolution, own.sub_domain, shelves),
    subDomain: oneLine(said.sub_domain, 60),
    issueNumber: resolution.number,
    issueUrl: resolution.url,
    title,
    lastUpdated: resolution.works.at(-1)?.mergedAt.slice(0, 10) ?? '',
    summary: oneLine(said.summary, 400) || title,
    services: names(said.services),
    techStack: names(said.tech_stack),
    distilledFrom: resolution.works.flatMap(sourcesOf),
    distilledBy: authored?.agent ?? 'none',
  };
  const sections: EntrySections = {
    Problem: said.problem,
    'Root Cause': said.root_cause,
    Solution: said.solution,
    'Code Patterns': bullets(said.code_patterns),
    'Design Choices': bullets(said.design_choices),
    'Related Files': relatedFiles(resolution),
    Testing: said.testing,
    'Related Issues': relatedIssues(resolution),
  };
  const notes = [...(authored ? [] : [NO_MODEL]), ...(domain ? [] : [GUESSED])];
  return { header, notes, sections };
}

function draftText(header: EntryHeader, notes: string[], sections: EntrySections): string {
  const body = HEADINGS.map((heading) => {
    const text = asSectionBody(clip(plain(sections[heading]), LONGEST_SECTION));
    return `## ${heading}\n\n${text || NOT_STATED}`;
  });
  const front = `---\n${stringify(header, { lineWidth: 0 })}---`;
  return `${[front, ...notes, ...body].join('\n\n')}\n`;
}

/** Writes a draft under a name that no file has. With no answer, it is in the work's own words. */
export async function writeDraft(
  memoryDir: string,
  resolution: Resolution,
  authored: Authored | null,
  shelves: KnownEntries,
): Promise<string> {
  const { header, notes, sections } = compose(resolution, authored, shelves);
  const stem = join(
    draftFolder(memoryDir, header.domain),
    `${keyOf(resolution)}-${slug(header.title) || 'entry'}`,
  );

  let path = `${stem}.md`;
  for (let copy = 2; await lstat(path).catch(() => null); copy++) path = `${stem}-${copy}.md`;
  await writeAtomically(path, draftText(header, notes, sections));
  return path;
}
