import { describe, expect, it } from 'vitest';
import { definitions } from '../../../../activities/gate/syntax/definitions.js';
import { normalForm } from '../../../../activities/gate/syntax/normal-form.js';
import { type ParsedFile, parse } from '../../../../activities/gate/syntax/parse.js';

async function parsed(text: string): Promise<ParsedFile> {
  const file = await parse('a.py', text);
  if (!file || file.errors.length > 0) throw new Error(`Does not parse: ${text}`);
  return file;
}

async function form(text: string): Promise<string> {
  const { root, language } = await parsed(text);
  return normalForm(root, language);
}

describe('parse', () => {
  it.each([
    ['a.txt', 'x = 1\n'],
    ['deep.py', `x = ${'1 + '.repeat(5000)}1\n`],
  ])('gives no tree for %s', async (path, text) => {
    expect(await parse(path, text)).toBeNull();
  });
});

describe('definitions', () => {
  it('gives qualified names, lines and ranges, whatever the encoding marks', async () => {
    const text =
      '\ufeffA = "é😀"\r\nclass C:\r\n  n = 1\r\n  @property\r\n  def m(self):\r\n    def inner(): pass\r\nif A:\r\n  def f(): pass';
    const found = definitions(await parsed(text));
    expect(found.map(({ kind, qualifiedName, node }) => [kind, qualifiedName, node.line])).toEqual([
      ['constant', 'A', 1],
      ['class', 'C', 2],
      ['constant', 'C.n', 3],
      ['method', 'C.m', 4],
      ['function', 'f', 8],
    ]);
    expect(text.slice(found[4]?.node.start, found[4]?.node.end)).toBe('def f(): pass');
  });
});

describe('normalForm', () => {
  it.each([
    ["f(a,'b')", 'f(\n  a,  # why\n  "b",\n)'],
    ['x = a, b', 'x = (a, b)'],
    ['x = 1 + \\\n 2', 'x = (1 + 2)'],
    ["x = 'it\\'s' 'a'", 'x = "it\'sa"'],
    ["x = '\\d'", "x = r'\\d'"],
    ['x = """a\r\nb"""', 'x = "a\\nb"'],
    ["x = f'{a+1}'", 'x = f"{a + 1}"'],
    ['class A: pass\nclass B(A):\n  x = 1', 'class A: pass\nclass B(A):\n  x: int = 1'],
    ['x = 0XFF', 'x = 0xff'],
    ['x = 1., .5, f"a"', 'x = 1.0, 0.5, "a"'],
    ['class A(object): pass', 'class A: pass'],
    ['@dataclass\nclass A:\n  x: list', '@dataclass\nclass A:\n  x: list[str] | None'],
    ['@pytest.mark.slow\ndef f(): pass', '@pytest.mark.slow\ndef f() -> None: pass'],
    ['class A(): pass', 'class A:\n  """Doc."""'],
    [
      'def f(a, b=1, *c): return a',
      'def f(a: int, b: int = 1, *c: str) -> int:\n\t"Doc"\n\treturn a',
    ],
    ['def f():\n  x = 1', 'def f():\n  y: int\n  x: int = 1'],
  ])('is the same for %j and %j', async (a, b) => {
    expect(await form(a)).toBe(await form(b));
  });

  it.each([
    ['x = (a + b) * c', 'x = a + b * c'],
    ['x = (a,)', 'x = (a)'],
    ['x[1,]', 'x[1]'],
    ['x = 1.', 'x = 1'],
    ['x = f"{{"', 'x = "{{"'],
    ['@dataclass\nclass A:\n  x: int = 1', '@dataclass\nclass A:\n  x: ClassVar[int] = 1'],
    ['@dataclass\nclass A:\n  x: int\nfields(A)', '@dataclass\nclass A:\n  x: str\nfields(A)'],
    ['@app.patch("/")\ndef f(a: int): pass', '@app.patch("/")\ndef f(a: str): pass'],
    ['x[1:]', 'x[:1]'],
    ["x = 'a'", "x = b'a'"],
    ["x = '\\n'", "x = r'\\n'"],
    ["x = 'a b'", "x = 'a  b'"],
    ["x = f'{a:>3}'", "x = f'{a:<3}'"],
    ["x = f'{a}'", "x = '{a}'"],
    ['if a:\n  b()\nc()', 'if a:\n  b()\n  c()'],
    ['@dataclass\nclass A:\n  x = 1', '@dataclass\nclass A:\n  x: int = 1'],
    ['class A(BaseModel):\n  x: int', 'class A(BaseModel):\n  x: str'],
    [
      'class A(Model): pass\nclass B(A):\n  x = 1',
      'class A(Model): pass\nclass B(A):\n  x: int = 1',
    ],
    ['@f.register\ndef _(a: int): pass', '@f.register\ndef _(a: str): pass'],
    ['"Usage: a"\ndocopt(__doc__)', '"Usage: b"\ndocopt(__doc__)'],
  ])('differs for %j and %j', async (a, b) => {
    expect(await form(a)).not.toBe(await form(b));
  });
});
