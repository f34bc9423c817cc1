import { basename, dirname, join, relative } from 'node:path';
import type { LineProblem } from '../../../config/user-yaml.js';
import { sameIssue } from '../../../rules/memory/resolutions.js';
import { slug } from '../../../rules/memory/words.js';
import type { EntryHeader } from '../../../schemas/memory/entry.js';
import { realPath } from '../../../system/paths.js';
import type { EntryFile } from './entry-file.js';
import { corpusFolder } from './folder.js';

export interface FileProblem extends LineProblem {
  file: string;
}

export interface Standard {
  memoryDir: string;
  /** The repo's domains, if it lists them. */
  allowed: string[] | null;
  /** The entries that a file must not repeat. */
  others: EntryFile[];
}

/** All that is wrong with an entry or a draft, by itself and in its place. */
export function problemsOf(file: EntryFile, standard: Standard): FileProblem[] {
  const { memoryDir, allowed, others } = standard;
  const { path, entry } = file;
  const problems = [...file.problems];
  const fault = (key: keyof EntryHeader, message: string) =>
    problems.push({ line: file.lineOf(key), message });

  const { domain, issueNumber } = file.keys;
  if (domain && allowed && !allowed.some((each) => slug(each) === slug(domain))) {
    fault('domain', `domain must be one of ${allowed.join(', ')}, got "${domain}"`);
  }

  // A draft's folder does not count: promoting files it under the domain that it names.
  const inCorpus = realPath(path).startsWith(join(realPath(memoryDir), 'domains/'));
  if (domain && inCorpus && slug(basename(dirname(dirname(path)))) !== slug(domain)) {
    const folder = relative(memoryDir, corpusFolder(memoryDir, domain));
    fault('domain', `domain is ${domain}, so the file belongs in ${folder}`);
  }

  const named = /^\d+(?=-|\.md$)/.exec(basename(path))?.[0];
  if (issueNumber && (inCorpus || named) && Number(named) !== issueNumber) {
    fault('issueNumber', `the file's name must start with the issueNumber, ${issueNumber}-`);
  }

  const twin = others.find(
    (other) =>
      entry &&
      other.entry &&
      sameIssue(other.entry.header, entry.header) &&
      realPath(other.path) !== realPath(path),
  );
  if (twin) {
    fault('id', `${relative(memoryDir, twin.path)} is about the same issue; keep one of the two`);
  }
  return problems
    .sort((a, b) => a.line - b.line)
    .map(({ line, message }) => ({ file: path, line, message }));
}
