import { segments, withoutExtension } from './paths.js';

/** Folders that differ between a file and its test, though the rest of their paths is the same. */
const LAYOUT = /^(src|lib|main|tests?|__tests__|specs?|unit|integration|functional)$/;
const TEST_AFFIX = /^test_|[._-](test|spec)s?$|Tests?$/;

/** `a/b/c`, `b/c` and `c`. */
function endsOf(parts: string[]): string[] {
  return parts.map((_, index) => parts.slice(index).join('/'));
}

function keysOf(path: string): { file: string[]; folder: string[] } {
  const parts = segments(withoutExtension(path));
  const stem = (parts.pop() ?? '').replace(TEST_AFFIX, '').replace(/^_+/, '');
  const folders = parts.filter((part) => !LAYOUT.test(part));
  return { file: endsOf([...folders, stem]), folder: endsOf(folders) };
}

/** For each source file, the tests that are named after it, or else after its folder. */
export function testsBySource(sources: string[], tests: string[]): Map<string, string[]> {
  const keyed = sources.map((path) => ({ path, ...keysOf(path) }));
  const named = new Map<string, string>();
  for (const kind of ['file', 'folder'] as const) {
    for (const source of keyed) {
      for (const key of source[kind]) if (!named.has(key)) named.set(key, source.path);
    }
  }

  const found = new Map<string, string[]>();
  for (const test of tests) {
    const { file, folder } = keysOf(test);
    const key = [...file, ...folder].find((each) => named.has(each));
    const source = key === undefined ? undefined : named.get(key);
    if (source === undefined) continue;
    if (!found.get(source)?.push(test)) found.set(source, [test]);
  }
  return found;
}
