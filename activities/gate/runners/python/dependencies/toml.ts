import { isDeepStrictEqual } from 'node:util';
import { parse, stringify } from 'smol-toml';
import type { Dependency } from '../../../../../rules/gate/dependencies.js';
import { entriesOf, isTable, listOf, type Table, valueAt, withValue } from '../../toml.js';
import { normalized, type Place, poetrySpecifier, requirement } from './requirement.js';

/** The keys of `pyproject.toml` that say what is installed, and not how tests run. */
const DEPENDENCY_KEYS = [
  ...['project.dependencies', 'project.optional-dependencies', 'dependency-groups'],
  ...['build-system.requires', 'tool.pdm.dev-dependencies', 'tool.pdm.source'],
  ...['dependencies', 'dev-dependencies', 'group', 'extras', 'source'].map(
    (key) => `tool.poetry.${key}`,
  ),
  ...['dev-dependencies', 'constraint-dependencies', 'sources', 'index'].map(
    (key) => `tool.uv.${key}`,
  ),
];
/** Those that only describe the package. A test may compare its version with the source's. */
const DESCRIBING_KEYS = [
  ...['version', 'description', 'readme', 'authors', 'maintainers', 'license', 'license-files'],
  ...['keywords', 'classifiers', 'urls', 'homepage', 'repository', 'documentation'],
].flatMap((key) => [`project.${key}`, `tool.poetry.${key}`]);
const OWN_INDEXES = [
  'uv.index',
  'uv.index-url',
  'uv.extra-index-url',
  'poetry.source',
  'pdm.source',
];

function unsupported(entry: Dependency, why: string): Dependency {
  return { ...entry, kind: 'unsupported', text: `${entry.text}, ${why}` };
}

/** A table of names and versions, as Poetry writes it. */
function fromTable(place: Place, table: unknown): Dependency[] {
  const packages = entriesOf(table).filter(([name]) => name !== 'python');
  return packages.flatMap(([name, values]) =>
    listOf(values).map((value) => {
      const details: Table = isTable(value) ? value : { version: value };
      const { version = '*', extras, markers, optional, ...others } = details;
      const wanted = extras ? `[${listOf(extras).join(',')}]` : '';
      const text = `${name}${wanted}${poetrySpecifier(String(version))}${markers ? `; ${markers}` : ''}`;
      const entry = requirement(optional ? { ...place, kind: 'optional' } : place, text);
      const isPlain = Object.keys(others).length === 0 && !String(version).includes('|');
      return isPlain ? entry : unsupported(entry, `as pip cannot read ${JSON.stringify(value)}`);
    }),
  );
}

export function readPyproject(file: string, text: string): Dependency[] {
  const root = parse(text);
  const at = (key: string): unknown => valueAt(root, key);
  const optional = (group: string): Place => ({ file, group, kind: 'optional' });
  const required: Place = { file, group: 'dependencies', kind: 'required' };
  // A table in a list includes another group, which is read on its own.
  const list = (place: Place, value: unknown): Dependency[] =>
    listOf(value).flatMap((entry) => (isTable(entry) ? [] : requirement(place, entry)));

  const lists = ['project.optional-dependencies', 'dependency-groups', 'tool.pdm.dev-dependencies'];
  const all = [
    ...list(required, at('project.dependencies')),
    ...lists.flatMap((key) => entriesOf(at(key))).flatMap(([name, of]) => list(optional(name), of)),
    ...list(optional('build-system'), at('build-system.requires')),
    ...list(optional('dev'), at('tool.uv.dev-dependencies')),
    ...list({ file, group: 'constraints', kind: 'pin' }, at('tool.uv.constraint-dependencies')),
    ...fromTable(required, at('tool.poetry.dependencies')),
    ...fromTable(optional('dev'), at('tool.poetry.dev-dependencies')),
    ...entriesOf(at('tool.poetry.group')).flatMap(([name, group]) =>
      fromTable(optional(name), valueAt(group, 'dependencies')),
    ),
  ];

  // Pip would look for these on the public index, where the name may be a stranger's.
  const sources = new Map(
    entriesOf(at('tool.uv.sources')).map(([key, to]) => [normalized(key), to]),
  );
  const index = OWN_INDEXES.map((key) => at(`tool.${key}`)).find(Boolean);
  const itself = normalized(String(at('project.name') ?? at('tool.poetry.name') ?? ''));
  return all
    .filter(({ name }) => !name || name !== itself)
    .map((entry) => {
      const source = entry.kind !== 'invalid' && (sources.get(entry.name) ?? index);
      return source ? unsupported(entry, `as pip does not read ${JSON.stringify(source)}`) : entry;
    });
}

/** The lock files of uv, Poetry and PDM, and `pylock.toml`. */
export function readLock(file: string, text: string): Dependency[] {
  const root = parse(text);
  const packages = listOf(root.package ?? root.packages).filter(isTable);
  return packages.flatMap(({ name, version, source, ...rest }) => {
    const isLocal = ['editable', 'virtual', 'directory'].some((key) => valueAt(source, key));
    if (isLocal || rest.directory || !version) return [];

    const written = rest['resolution-markers'] ?? rest.markers ?? rest.marker;
    const markers = isTable(written) ? Object.values(written) : listOf(written);
    const when = markers.length > 0 ? `; ${markers.map((one) => `(${one})`).join(' or ')}` : '';
    const pin = requirement({ file, group: '', kind: 'pin' }, `${name}==${version}${when}`);
    const isPublic = !source || valueAt(source, 'registry') === 'https://pypi.org/simple';
    return isPublic ? pin : unsupported(pin, `as pip does not read ${JSON.stringify(source)}`);
  });
}

/** The old `pyproject.toml` with the new one's dependencies and description. */
export function pyprojectWith(oldText: string, newText: string): string {
  const read = (text: string): Table => parse(text, { integersAsBigInt: true });
  const [old, changed] = [read(oldText), read(newText)];
  const taking = (table: Table, from: Table): Table =>
    [...DEPENDENCY_KEYS, ...DESCRIBING_KEYS].reduce(
      (merged, key) => withValue(merged, key.split('.'), valueAt(from, key)) ?? {},
      table,
    );

  const merged = taking(old, changed);
  if (isDeepStrictEqual(merged, taking(old, old))) return oldText;
  if (isDeepStrictEqual(merged, taking(changed, changed))) return newText;
  return stringify(merged, { numbersAsFloat: true });
}
