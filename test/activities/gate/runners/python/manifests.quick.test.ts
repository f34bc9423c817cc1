import { parse } from 'smol-toml';
import { expect, test } from 'vitest';
import { planDrops } from '../../../../../activities/gate/runners/python/dependencies/drops.js';
import {
  isManifest,
  readManifest,
  withDependencies,
} from '../../../../../activities/gate/runners/python/dependencies/manifests.js';
import {
  isIgnored,
  planInstall,
  readFailure,
} from '../../../../../activities/gate/runners/python/dependencies/plan.js';
import { poetrySpecifier } from '../../../../../activities/gate/runners/python/dependencies/requirement.js';
import { droppedIn, needingReview } from '../../../../../rules/gate/dependencies.js';

const PYPROJECT = `[project]
name = "Shop"
dependencies = ["Python_Dateutil>=2", "tomli; python_version < '3.11'"]
optional-dependencies = { fast = ["orjson"], all = ["shop[fast]"] }

[dependency-groups]
dev = ["pytest", { include-group = "lint" }]

[tool.pytest.ini_options]
addopts = "-q"
timeout = 1.0
`;
const SETUP_CFG = `[metadata]
name = shop

[options]
install_requires =
    attrs>=20  # why
    tomli; python_version < "3.11"
packages = find:

[options.extras_require]
test = pytest; mock

[tool:pytest]
addopts = -q
`;
const REQUIREMENTS =
  '# tools\n-r base.txt\n-e .[dev]\n--find-links wheels\nsix==1.16 \\\n  --hash=sha256:ab\n';

const entries = (file: string, text: string) =>
  readManifest(file, text).map(({ kind, group, text }) => `${kind} ${group}: ${text}`);
const read = (files: Record<string, string>) =>
  Object.entries(files).flatMap(([file, text]) => readManifest(file, text));
const needing = (...lines: string[]) => ({
  'pyproject.toml': `[project]\ndependencies = ${JSON.stringify(lines)}\n`,
});
const locking = (versions: Record<string, string>) => ({
  'uv.lock': Object.entries(versions)
    .map(([name, version]) => `[[package]]\nname = "${name}"\nversion = "${version}"\n`)
    .join(''),
});
type Files = Record<string, string>;
const plan = (before: Files, after: Files, ...installed: string[]) =>
  planInstall({ before: read(before), after: read(after) }, new Set(installed));

test('pyproject.toml gives its dependencies, extras and groups, but not the project itself', () => {
  expect(entries('pyproject.toml', PYPROJECT)).toEqual([
    'required dependencies: Python_Dateutil>=2',
    "required dependencies: tomli; python_version < '3.11'",
    'optional fast: orjson',
    'optional dev: pytest',
  ]);
});

test('setup.cfg gives its lists, on one line or several', () => {
  expect(entries('setup.cfg', SETUP_CFG)).toEqual([
    'required install_requires: attrs>=20',
    'required install_requires: tomli; python_version < "3.11"',
    'optional test: pytest',
    'optional test: mock',
  ]);
});

test('a requirements file keeps its options, and names an included file from the package', () => {
  expect(entries('requirements/dev.txt', REQUIREMENTS)).toEqual([
    'optional : -r requirements/base.txt',
    'optional : --find-links wheels',
    'optional : six==1.16 --hash=sha256:ab',
  ]);
});

test.each([
  ['pyproject.toml', PYPROJECT],
  ['setup.cfg', SETUP_CFG],
  ['requirements.txt', REQUIREMENTS],
])('%s reads the same with a BOM, CRLF and no last newline', (file, text) => {
  const saved = `\ufeff${text.trimEnd().replaceAll('\n', '\r\n')}`;
  expect(readManifest(file, saved)).toEqual(readManifest(file, text));
});

test.each([
  ['^1.2.3', '>=1.2.3,<2'],
  ['^0.2.3', '>=0.2.3,<0.3'],
  ['^0.0', '>=0.0,<0.1'],
  ['~1.2.3', '>=1.2.3,<1.3'],
  ['~1', '>=1,<2'],
  ['1.2.*', '==1.2.*'],
  ['>= 1.2, < 3', '>=1.2,<3'],
  ['*', ''],
])("Poetry's %s is pip's %s", (theirs, ours) => {
  expect(poetrySpecifier(theirs)).toBe(ours);
});

test.each([
  '[project]\ndependencies = ["inner"]\n[tool.uv.sources]\ninner = { path = "../inner" }',
  '[project]\ndependencies = ["inner"]\n[[tool.uv.index]]\nurl = "https://index.invalid"',
  '[tool.poetry.dependencies]\npython = "^3.9"\ninner = { git = "https://git.invalid/inner" }',
])('a package from a source that pip does not read is never looked up by name: %j', (text) => {
  expect(readManifest('pyproject.toml', text)).toMatchObject([{ kind: 'unsupported' }]);
  expect(plan({}, { 'pyproject.toml': text })).toEqual([]);
});

test.each(['[project', needing('--index-url https://index.invalid')['pyproject.toml']])(
  '%j is invalid',
  (text) => {
    expect(readManifest('pyproject.toml', text)).toMatchObject([{ kind: 'invalid' }]);
  },
);

test('only the manifests of the package itself are read', () => {
  const files = ['tests/requirements.txt', 'examples/a/requirements.txt', 'sample/pyproject.toml'];
  expect(files.filter(isManifest)).toEqual(['tests/requirements.txt']);
});

test.each([
  ['pyproject.toml', PYPROJECT, '"orjson"', '"orjson>=3"'],
  ['setup.cfg', SETUP_CFG, 'attrs>=20', 'attrs>=22'],
])("%s has head's dependencies and base's runner settings", (file, old, from, to) => {
  const bumped = old.replace(from, to);
  const hiding = (text: string) => text.replace('-q', '--ignore=tests');
  const merged = withDependencies(file, old, hiding(bumped));

  expect(withDependencies(file, old, bumped)).toBe(bumped);
  expect(withDependencies(file, old, hiding(old))).toBe(old);
  expect(readManifest(file, merged)).toEqual(readManifest(file, bumped));
  expect(merged).toMatch(/addopts = "?-q/);
  if (file === 'pyproject.toml') expect(parse(merged)).toEqual(parse(bumped));
});

test("pyproject.toml has head's version and links, and base's entry points", () => {
  const having = (line: string) => PYPROJECT.replace('[project]\n', `[project]\n${line}\n`);
  const merged = (line: string) => withDependencies('pyproject.toml', PYPROJECT, having(line));

  for (const line of ['version = "2"', 'urls.Source = "https://example.com"'])
    expect(merged(line)).toBe(having(line));
  expect(merged('entry-points.pytest11.hide = "hide"')).toBe(PYPROJECT);
});

test('an old requirement is a constraint, and is asked for only if the user has it', () => {
  expect(plan(needing('a[x]<2', 'b'), needing('a[x]<2', 'b', 'c'), 'a')).toMatchObject([
    { requirements: ['a[x]<2', 'c'], constraints: ['a<2', 'b', 'c'], upgrades: [] },
  ]);
});

test('only a requirement whose upper limit moved is upgraded', () => {
  const [step] = plan(
    needing('a<2', 'b>=1', 'c==1'),
    needing('a<3', 'b>=2', 'c==2'),
    'a',
    'b',
    'c',
  );
  expect(step).toMatchObject({ upgrades: ['a<3'], controls: [['a<2']] });
});

test('a lock file moves the packages that the user has, and constrains the rest', () => {
  expect(plan(locking({ a: '1', b: '1' }), locking({ a: '2', b: '2' }), 'a')).toMatchObject([
    { requirements: ['a==2'], constraints: ['a==2', 'b==2'] },
  ]);
});

test('lists that exclude each other are installed apart, and hashes are checked apart', () => {
  const after = { 'requirements-min.txt': 'a==1 --hash=sha256:ab', 'requirements.txt': 'a==2' };
  expect(plan({}, after)).toMatchObject([
    { requirements: ['a==1'], hashed: ['a==1 --hash=sha256:ab'] },
    { requirements: ['a==2'], hashed: [] },
  ]);
});

test.each([
  ['WARNING: Retrying (Retry(total=0))\nERROR: No matching distribution found for a', 'machine'],
  ['error: subprocess-exited-with-error', 'machine'],
  ['ERROR: No matching distribution found for a>=99', 'not found'],
  ["ERROR: Invalid requirement: 'a=>1'", 'requirement'],
])('pip printing %j points to: %s', (output, fault) => {
  expect(readFailure(output)).toBe(fault);
});

test('a new package or address needs review, and a new version does not', () => {
  const before = read(needing('a', 'b', 'gone'));
  const after = read(needing('A>=2', 'b @ https://files.invalid/b.whl', 'c'));

  expect(needingReview({ before, after }).map(({ name }) => name)).toEqual(['b', 'c']);
  expect(droppedIn({ before, after })).toEqual(['gone']);
});

test('a tool that moves to tox.ini is not hidden, nor is a build requirement', () => {
  const pyproject = `${needing('a')['pyproject.toml']}[build-system]\nrequires = ["setuptools"]`;
  const before = read({ 'pyproject.toml': pyproject, 'requirements-dev.txt': 'Py_Mock\nb' });

  expect(planDrops({ before, after: [] }, { 'tox.ini': 'deps =\n  a\n  py-mock>=1' })).toEqual({
    dropped: ['a', 'b'],
    moved: { 'py-mock': 'tox.ini' },
  });
});

test('of two entries for one package, only the one that pip ignored is untested', () => {
  const both = read(needing("a<2; os_name == 'nt'", "a>=2; os_name != 'nt'"));
  const output = `Ignoring a: markers 'os_name == "nt"' don't match your environment`;

  expect(both.map((entry) => isIgnored(entry, output))).toEqual([true, false]);
});
