import { join } from 'node:path';
import { stringify } from 'yaml';
import { asSectionBody } from '../../../rules/markdown.js';
import { guessDomain, type KnownEntries, namedDomain } from '../../../rules/memory/domain.js';
import { refName, unique } from '../../../rules/memory/references.js';
import { keyOf, sourcesOf } from '../../../rules/memory/resolutions.js';
import { isGenerated } from '../../../rules/memory/triage.js';
import { distillWithoutModel, labelsOf } from '../../../rules/memory/without-model.js';
import { slug } from '../../../rules/memory/words.js';
import { clip } from '../../../rules/text.js';
import type { Distilled } from '../../../schemas/memory/distilled.js';
import {
  type EntryHeader,
  type EntrySections,
  HEADINGS,
  NOT_STATED,
  UNKNOWN_DOMAIN,
} from '../../../schemas/memory/entry.js';
import type { Resolution } from '../../../schemas/memory/work.js';
import { entryAt, writeAtomically } from '../../../system/files.js';
import { oneLine, plain } from '../../../system/text.js';
import { draftFolder } from './folder.js';

const MOST_FILES = 40;
const LONGEST_SECTION = 12_000;
const NO_MODEL = "> Written without a model, from the merged work's own text and diff.";
const GUESSED = '> Its domain is a guess.';
const UNKNOWN = '> Its domain is unknown. Set it above before you promote this draft.';

export interface AgentAnswer {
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
    ...unique(works.flatMap(({ others }) => others)).map(
      (ref) => `${refName(ref)}: resolved by the same work`,
    ),
  ]);
}

function domainHints(resolution: Resolution) {
  const { issue, works } = resolution;
  return {
    text: [issue?.title, ...works.map(({ title }) => title), ...labelsOf(resolution)].join('\n'),
    files: works.flatMap((work) => work.files.map(({ path }) => path)),
  };
}

function compose(resolution: Resolution, answered: AgentAnswer | null, memory: KnownEntries) {
  const given = Object.entries(answered?.answer ?? {}).filter(([, value]) =>
    oneLine(String(value)),
  );
  const own = distillWithoutModel(resolution);
  const fields = { ...own, ...(Object.fromEntries(given) as Partial<Distilled>) };
  const names = (list: string[]) => list.flatMap((name) => oneLine(name, 60) || []).slice(0, 12);
  const title = oneLine(fields.title, 150) || resolution.id;
  const named = namedDomain(fields.domain ?? '', memory);
  const domain =
    named ?? guessDomain({ ...domainHints(resolution), scope: own.sub_domain }, memory);

  const header: EntryHeader = {
    id: resolution.id,
    category: fields.category,
    domain,
    subDomain: oneLine(fields.sub_domain, 60),
    issueNumber: resolution.number,
    issueUrl: resolution.url,
    title,
    lastUpdated: resolution.works.at(-1)?.mergedAt.slice(0, 10) ?? '',
    summary: oneLine(fields.summary, 400) || title,
    services: names(fields.services),
    techStack: names(fields.tech_stack),
    distilledFrom: resolution.works.flatMap(sourcesOf),
    distilledBy: answered?.agent ?? 'none',
  };
  const sections: EntrySections = {
    Problem: fields.problem,
    'Root Cause': fields.root_cause,
    Solution: fields.solution,
    'Code Patterns': bullets(fields.code_patterns),
    'Design Choices': bullets(fields.design_choices),
    'Related Files': relatedFiles(resolution),
    Testing: fields.testing,
    'Related Issues': relatedIssues(resolution),
  };
  const onDomain = domain === UNKNOWN_DOMAIN ? [UNKNOWN] : named ? [] : [GUESSED];
  const notes = [...(answered ? [] : [NO_MODEL]), ...onDomain];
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

/** Writes a draft under a name that no file has. With no answer, it uses the work's own text. */
export async function writeDraft(
  memoryDir: string,
  resolution: Resolution,
  answered: AgentAnswer | null,
  memory: KnownEntries,
): Promise<string> {
  const { header, notes, sections } = compose(resolution, answered, memory);
  const name = `${keyOf(resolution)}-${slug(header.title) || 'entry'}`;
  const stem = join(draftFolder(memoryDir, header.domain), name);

  let path = `${stem}.md`;
  for (let copy = 2; await entryAt(path); copy++) path = `${stem}-${copy}.md`;
  await writeAtomically(path, draftText(header, notes, sections));
  return path;
}
