import { describe, expect, test } from 'vitest';
import { readersOf } from '../../../../activities/gate/syntax/changes/named-files.js';
import { losslessly } from '../../../../activities/git/read.js';
import { notLoaded, watchedIn } from '../../../../rules/gate/coverage.js';
import { analyzed, type Files, treeOf } from './analyzed.js';

const APP = 'app.py';

async function edited(before: string, after: string, tree: Files = {}, others: Files = {}) {
  const { files, sideEffects } = await analyzed(
    { ...tree, [APP]: before },
    { [APP]: after, ...others },
  );
  return { ...files[0], sideEffects };
}

describe('with a removed definition', () => {
  const OLD = 'def _old(f): return f\n';

  test.each([
    ['@_old\ndef f(): return 1\n', 'def f(): return 1\n'],
    ['class V(_old, Base): pass\n', 'class V(Base): pass\n'],
    ['def f(a, check=_old): return a\n', 'def f(a): return a\n'],
  ])('the header of %j may not change', async (before, after) => {
    expect((await edited(OLD + before, after)).extent).toBe('code');
  });

  test.each([
    ['C = dict(old=_old, verify=True)\n', 'C = dict()\n', 2],
    ['app.add_middleware(_old)\n', '', 2],
    ['_handle = app.add_middleware(_old)\n', '', 2],
    ['class V(View):\n    checks = [_old]\n', 'class V(View): pass\n', 3],
  ])('the loss of %j is pointed out', async (before, after, line) => {
    expect(await edited(OLD + before, after)).toMatchObject({
      extent: 'removal',
      sideEffects: [expect.stringContaining(`${APP}:${line} `)],
    });
  });

  test('its export and the constants that it made go silently', async () => {
    const before = `${OLD}__all__ = ["_old", "a"]\n_ONE = _old(1)\n_WORD = re.compile("a")\n`;
    expect(await edited(before, '__all__ = ["a"]\n')).toMatchObject({
      extent: 'removal',
      sideEffects: [],
    });
  });
});

test('a renamed attribute needs coverage unless it is known to be the renamed method', async () => {
  const code = `import os
class _Store:
    def remove(self, p):
        os.remove(p)
    def clear(self):
        self.remove(1)
class _Other(set):
    def clear(self):
        self.remove(1)
def drop(p, seen):
    _Store().remove(p)
    _Store.remove(seen, p)
    seen.remove(p)
    getattr(seen, "remove")(p)
`;
  expect(await edited(code, code.replaceAll('remove', 'delete'))).toMatchObject({
    extent: 'arrangement',
    changedLines: [4, 9, 13, 14],
  });
});

test('a module whose edits alter no statement must still be seen to load', async () => {
  const unloaded = async (after: string, parts = {}) => {
    const { files } = await analyzed({ [APP]: 'def f(x): return x\n' }, { [APP]: after });
    const file = { path: APP, status: 'modified', mode: '100644', kind: 'source' } as const;
    const changed = files.map((analysis) => ({ ...file, analysis }));
    const run = { tests: [], loadFailures: [], testFiles: [], parts };
    return [watchedIn(changed), notLoaded(changed, run).map(({ path }) => path)];
  };
  const annotated = 'def f(x: Optional[int]): return x\n';

  expect(await unloaded(annotated)).toEqual([{ [APP]: [] }, [APP]]);
  expect(await unloaded(annotated, { [APP]: [] })).toEqual([{ [APP]: [] }, []]);
  expect(await unloaded('def f(x): return x  # Why.\n')).toEqual([{}, []]);
});

describe('an import that is dropped', () => {
  const tree = {
    'auth.py': 'from registry import CHECKS\nCHECKS.append("auth")\n',
    'plugins.py': 'import auth\n',
    'plain.py': '@dataclass\nclass A: pass\nif __name__ == "__main__":\n    print(A())\n',
  };

  test.each([
    ['import auth\n', ''],
    ['import plugins\n', ''],
    ['import auth\n', 'if TYPE_CHECKING:\n    import auth\n'],
    ['def f():\n    import auth\n    return 1\n', 'def f():\n    return 1\n'],
  ])('is pointed out if its module acts: %j to %j', async (before, after) => {
    expect((await edited(before, after, tree)).sideEffects).toEqual([
      'app.py no longer imports auth.py, which acts at line 2',
    ]);
  });

  test.each([
    ['import plain, os\n', ''],
    ['import auth, plugins\n', 'import plugins\n'],
  ])('is no change otherwise: %j to %j', async (before, after) => {
    expect((await edited(before, after, tree)).sideEffects).toEqual([]);
  });
});

test('a function that a decorator may register keeps its turn and its module', async () => {
  const [me, any] = ['@get("/me")\ndef me(): return 1\n', '@get("/{id}")\ndef any(id): return 2\n'];
  const cached = '@cache\ndef rate(): return 3\n';
  const moved = async (after: string, others?: Files) =>
    (await edited(me + any + cached, after, {}, others)).sideEffects;

  expect(await moved(any + me + cached)).toEqual([expect.stringContaining('may register')]);
  expect(await moved(any + cached, { 'b.py': me })).toEqual([expect.stringContaining('b.py:2')]);
  expect(await moved(cached + me + any)).toEqual([]);
});

test('strings of different bytes differ, whatever their encoding', async () => {
  const extent = async (before: string, after: string) =>
    (await edited(losslessly(before), losslessly(after))).extent;

  expect(await extent('x = "\xa3"\n', 'x = "\xa5"\n')).toBe('code');
  expect(await extent('x = "\xa3"\n', 'x = "\xc2\xa3"\n')).toBe('code');
  expect(await extent('x = "\xa3"  # \xa3\n', 'x = "\xa3"  # \xa5\n')).toBe('prose');
  expect(losslessly(Buffer.from('\ufeffé = "€"').toString('latin1'))).toBe('\ufeffé = "€"');
});

test('a page or a moved file is pointed out where a path in the source names it', async () => {
  const before = `"""See README.md"""
def mail(): return read("templates/mail.md")
def fail(): raise Error("see README.md")
def rates(): return read("rates.json")
def names(): return read("names.json")
`;
  const after = before.replace('"names', '"data/names');
  const { files } = await analyzed({ [APP]: before }, { [APP]: after });
  const at = (...paths: string[]) => paths.map((path) => ({ path }));
  const changed = {
    pages: at('README.md', 'templates/mail.md'),
    moved: at('data/rates.json', 'data/names.json'),
  };

  expect(await readersOf(changed, treeOf({ [APP]: after }), () => true, files)).toEqual([
    'app.py:2 may read mail.md, which is edited',
    'app.py:4 may read rates.json, which is moved',
  ]);
});

describe('valid code that the parser rejects', () => {
  const LAST = 'def last():\n    return 1\n';
  const DEDENTED = 'def f(a):\n    if a:\n        x = (1 +\n# c\n2)\n        g()\n    return x\n';

  test.each([
    'def f(t):\n    return f"{t:=^10}"\n',
    'def f[T=int](x):\n    return x\n',
    'def f():\n    return *[1], 2\n',
    DEDENTED,
  ])('does not keep a comment from being one: %j', async (code) => {
    expect((await edited(code + LAST, `# Why.\n${code}${LAST}`)).extent).toBe('prose');
  });

  test('does not hide an edit beside it', async () => {
    const code = 'def f(t):\n    t += 1\n    return f"{t:=^10}"\n';
    expect((await edited(code, code.replace('+= 1', '+= 2'))).changedLines).toEqual([2]);
  });

  test.each([
    ['def f(t):\n    return f"{t:=^10}"\n', '^10', '^ 10', 2],
    ['def f():\n    return *[1], 2\n', '*[1]', '*[2]', 2],
    [DEDENTED, '        g()', '    g()', 3],
  ])('is named if it is edited: %j', async (code, old, next, line) => {
    expect(await analyzed({ [APP]: code }, { [APP]: code.replace(old, next) })).toMatchObject({
      files: [],
      unparsed: [`${APP}:${line}`],
    });
  });
});
