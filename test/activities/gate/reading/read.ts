import type { ChangedCode, ChangeToRead } from '../../../../activities/gate/reading/findings.js';
import { languageOf } from '../../../../activities/gate/syntax/languages.js';
import { type ParsedFile, parse } from '../../../../activities/gate/syntax/parse.js';

type Files = Record<string, string>;

async function parsed(files: Files, path: string): Promise<ParsedFile | null> {
  const text = languageOf(path) && files[path];
  const file = text === undefined ? null : await parse(path, text);
  if (text !== undefined && !file) throw new Error(`${path} does not parse:\n${text}`);
  return file;
}

/** The change between two whole trees. What is under `tests/` is a test. */
export async function changeBetween(base: Files, head: Files): Promise<ChangeToRead> {
  const source: ChangedCode[] = [];
  const tests: ParsedFile[] = [];
  for (const path of Object.keys({ ...base, ...head })) {
    const [before, after] = [await parsed(base, path), await parsed(head, path)];
    if (path.startsWith('tests/') || path.endsWith('_test.go'))
      tests.push(...(after ? [after] : []));
    else if (base[path] !== head[path]) source.push({ path, before, after });
  }
  return {
    source,
    tests,
    tree: {
      paths: Object.keys(head),
      read: (path) => parsed(head, path),
      text: async (path) => head[path] ?? null,
    },
  };
}

/** A Python function with these lines as its body. */
export function def(header: string, ...body: string[]): string {
  return `def ${header}:\n${body.map((line) => `    ${line}\n`).join('')}`;
}
