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

interface ValidationContext {
  memoryDir: string;
  /** The repo's domains, if it lists them. */
  allowed: string[] | null;
  /** The entries that a file must not repeat. */
  others: EntryFile[];
}

/** The problems of an entry or a draft: in its content, in its path, and as a duplicate. */
export function problemsOf(file: EntryFile, context: ValidationContext): FileProblem[] {
  const { memoryDir, allowed, others } = context;
  const { path, entry } = file;
  const problems = [...file.problems];
  const report = (key: keyof EntryHeader, message: string) =>
    problems.push({ line: file.lineOf(key), message });

  const { domain, issueNumber } = file.keys;
  if (domain && allowed && !allowed.some((each) => slug(each) === slug(domain))) {
    report('domain', `domain must be one of ${allowed.join(', ')}, got "${domain}"`);
  }

  // A draft's folder does not count: promoting files it under the domain that it names.
  const inCorpus = realPath(path).startsWith(join(realPath(memoryDir), 'domains/'));
  if (domain && inCorpus && slug(basename(dirname(dirname(path)))) !== slug(domain)) {
    const folder = relative(memoryDir, corpusFolder(memoryDir, domain));
    report('domain', `domain is ${domain}, so the file belongs in ${folder}`);
  }

  const named = /^\d+(?=-|\.md$)/.exec(basename(path))?.[0];
  if (issueNumber && (inCorpus || named) && Number(named) !== issueNumber) {
    report('issueNumber', `the file's name must start with the issueNumber, ${issueNumber}-`);
  }

  const duplicate = others
    .filter((other) => entry && other.entry && sameIssue(other.entry.header, entry.header))
    .find((other) => realPath(other.path) !== realPath(path));
  const other = duplicate && relative(memoryDir, duplicate.path);
  if (other) report('id', `${other} is about the same issue; keep one of the two`);
  return problems
    .sort((a, b) => a.line - b.line)
    .map(({ line, message }) => ({ file: path, line, message }));
}
