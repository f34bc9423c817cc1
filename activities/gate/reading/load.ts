import { pathsOf } from '../../../rules/gate/change.js';
import { matcher } from '../../../rules/gate/paths.js';
import { fileAt, listFiles } from '../../git/index.js';
import type { ProofInput } from '../proofs/prover.js';
import { partOf } from '../syntax/inline-tests.js';
import { languageOf } from '../syntax/languages.js';
import { type ParsedFile, parse } from '../syntax/parse.js';
import type { ChangedCode, ChangeToRead } from './findings.js';

const loaded = new WeakMap<ProofInput, Promise<ChangeToRead>>();

async function load({ suite, change, base }: ProofInput): Promise<ChangeToRead> {
  const { project } = suite;
  async function parsedAt(commit: string, path: string): Promise<ParsedFile | null> {
    const text = languageOf(path) ? await fileAt(project, commit, path) : null;
    return text === null ? null : parse(path, text);
  }
  const files = new Map<string, ParsedFile | null>();
  const paths = await listFiles(project, change.head);
  async function read(path: string): Promise<ParsedFile | null> {
    if (!files.has(path))
      files.set(path, paths.includes(path) ? await parsedAt(change.head, path) : null);
    return files.get(path) ?? null;
  }

  const isCode = matcher(suite.conventions.code);
  const source: ChangedCode[] = [];
  for (const { path, kind, status } of change.files) {
    if (kind !== 'source' || !isCode(path)) continue;
    const before = status === 'added' ? null : await parsedAt(change.base, path);
    const after = await read(path);
    if (status === 'deleted' ? before : after)
      source.push({
        path,
        before: before && (await partOf(before, 'source')),
        after: after && (await partOf(after, 'source')),
      });
  }

  const failed = base.run.tests.filter(({ status }) => status === 'failed').map(({ file }) => file);
  const tests: ParsedFile[] = [];
  for (const path of new Set([...pathsOf(change.files, 'test', 'helper'), ...failed])) {
    const file = isCode(path) && (await read(path));
    if (file) tests.push(change.isSource(path) ? await partOf(file, 'test') : file);
  }
  return {
    source,
    tests,
    tree: { paths, read, text: (path) => fileAt(project, change.head, path) },
  };
}

/** Parses the change's files, once for each verdict. */
export function changeToRead(input: ProofInput): Promise<ChangeToRead> {
  const change = loaded.get(input) ?? load(input);
  loaded.set(input, change);
  return change;
}
