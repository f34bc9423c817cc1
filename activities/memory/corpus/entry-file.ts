import { stat } from 'node:fs/promises';
import { Type } from '@sinclair/typebox';
import { readUserText } from '../../../config/user-file.js';
import {
  checkYaml,
  frontMatter,
  type LineProblem,
  type Located,
} from '../../../config/user-yaml.js';
import { sectionsOf } from '../../../rules/markdown.js';
import { slug } from '../../../rules/memory/words.js';
import { messageOf } from '../../../schemas/errors.js';
import {
  EntryHeader,
  type EntryHeading,
  type EntrySections,
  HEADINGS,
  type MemoryEntry,
  NOT_STATED,
} from '../../../schemas/memory/entry.js';
import { check } from '../../../schemas/validate.js';

const LARGEST = 1024 * 1024;
const AnyKeys = Type.Partial(EntryHeader);
const REQUIRED: EntryHeading[] = ['Problem', 'Root Cause', 'Solution'];

export interface EntryFile {
  path: string;
  /** Null if the front matter cannot be used. */
  entry: MemoryEntry | null;
  /** The valid keys of the front matter. */
  keys: Partial<EntryHeader>;
  problems: LineProblem[];
  lineOf(key: keyof EntryHeader): number;
}

/** People write `summary: Fixed two bugs: see #12`, which YAML refuses or cuts short. */
function withSentencesQuoted(yaml: string): string {
  return yaml.replace(
    /^(title|summary):[ \t]+([^\s"'|>#].*)\n(?!\s*[ \t]\S)/gm,
    (_, key: string, sentence: string) => `${key}: ${JSON.stringify(sentence.trim())}\n`,
  );
}

function isDate(text: string): boolean {
  const time = Date.parse(text);
  return !Number.isNaN(time) && new Date(time).toISOString().slice(0, 10) === text;
}

/** The keys that are valid, in front matter that is invalid as a whole. */
function validKeys(yaml: string, at: { firstLine: number }): Located<Partial<EntryHeader>> {
  const all = checkYaml(yaml, Type.Object({}), at);
  if (!all.valid) return { value: {}, lineOf: () => at.firstLine };
  const valid = Object.entries(all.value).filter(
    ([key, value]) => check(AnyKeys, { [key]: value }).valid,
  );
  return { value: Object.fromEntries(valid), lineOf: all.lineOf };
}

function headerProblems({ value, lineOf }: Located<Partial<EntryHeader>>): LineProblem[] {
  const { domain, issueNumber, issueUrl, lastUpdated, distilledFrom } = value;
  const linked = /\/(?:issues|pull)\/(\d+)/.exec(issueUrl ?? '')?.[1];
  const isBadUrl = issueUrl && !/^https?:\/\/\S+$/.test(issueUrl);
  const isOther = linked && issueNumber && Number(linked) !== issueNumber;
  const isBadDate = lastUpdated && !isDate(lastUpdated);
  const rules: [key: keyof EntryHeader, broken: unknown, cause: string][] = [
    ['domain', domain && slug(domain) === '', 'must have a letter or a digit'],
    ['issueNumber', issueNumber === null && !distilledFrom, 'is empty'],
    ['issueUrl', issueUrl === null && !distilledFrom, 'is empty'],
    ['issueUrl', isBadUrl, 'must be an http or https address'],
    ['issueUrl', isOther, `names issue ${linked}, but issueNumber is ${issueNumber}`],
    ['lastUpdated', isBadDate, `must be a date as YYYY-MM-DD, got ${lastUpdated}`],
  ];
  return rules
    .filter(([, broken]) => broken)
    .map(([key, , cause]) => ({ line: lineOf([key]), message: `${key} ${cause}` }));
}

function readBody(
  body: string,
  bodyLine: number,
): { sections: EntrySections; problems: LineProblem[] } {
  const found = sectionsOf(body, 2);
  const under = (heading: EntryHeading) =>
    found.filter((each) => slug(each.heading) === slug(heading));
  const texts = HEADINGS.map((heading) => {
    const parts = under(heading).map(({ text }) => text);
    return [heading, parts.join('\n\n').trim()];
  });
  const sections = Object.fromEntries(texts) as EntrySections;

  const problems = REQUIRED.filter((heading) => sections[heading] === '').map((heading) => {
    const [empty] = under(heading);
    const message = `the section "## ${heading}" is ${empty ? 'empty' : 'missing'}`;
    return { line: bodyLine + (empty?.line ?? 0), message };
  });
  for (const heading of HEADINGS) if (sections[heading] === NOT_STATED) sections[heading] = '';
  return { sections, problems };
}

function listedPaths(list: string): string[] {
  const items = [...list.matchAll(/^[ \t]*[-*+][ \t]+(?:\[?`([^`\n]+)`|\[?([^\s\]]+))/gm)];
  return items.map(([, quoted, bare]) => quoted ?? bare?.replace(/[:,]$/, '') ?? '');
}

function unusable(path: string, problems: LineProblem[]): EntryFile {
  return { path, entry: null, keys: {}, problems, lineOf: () => 1 };
}

function checkEntry(path: string, text: string): EntryFile {
  const parts = frontMatter(text);
  if (!parts) {
    const message = 'there is no front matter; start the file with YAML between two lines of ---';
    return unusable(path, [{ line: 1, message }]);
  }

  const { sections, problems } = readBody(parts.body, parts.bodyLine);
  const yaml = withSentencesQuoted(parts.yaml);
  const checked = checkYaml(yaml, EntryHeader, parts);
  const keys = checked.valid ? checked : validKeys(yaml, parts);
  const files = listedPaths(sections['Related Files']);
  return {
    path,
    entry: checked.valid ? { path, header: checked.value, sections, files } : null,
    keys: keys.value,
    problems: [...(checked.valid ? [] : checked.problems), ...headerProblems(keys), ...problems],
    lineOf: (key) => keys.lineOf([key]),
  };
}

/** Never throws: a file that cannot be read has that as its problem. */
export async function readEntry(path: string): Promise<EntryFile> {
  try {
    const found = await stat(path);
    if (!found.isFile()) throw new Error('it is not a plain file');
    if (found.size > LARGEST) throw new Error('it is over 1 MiB');
    return checkEntry(path, await readUserText(path));
  } catch (error) {
    return unusable(path, [{ line: 1, message: messageOf(error) }]);
  }
}
