import { type Declarations, droppedIn } from '../../../../../rules/gate/dependencies.js';
import { normalized } from './requirement.js';

/** Files that can ask for a package in a way that cih does not read, as Hatch's tables do. */
export const OTHER_MANIFESTS = [
  ...['tox.ini', 'noxfile.py', 'hatch.toml', 'pyproject.toml'],
  ...['Pipfile', 'environment.yml', 'environment.yaml', 'pixi.toml'],
];

const BUILD_GROUPS = ['build-system', 'setup_requires'];

/** The packages to hide, and the tools that have only `moved` to one of the `others`, by its name. */
export function planDrops(
  { before, after }: Declarations,
  others: Record<string, string>,
): { dropped: string[]; moved: Record<string, string> } {
  const isUnreadable = (file: string): boolean =>
    after.some((entry) => entry.file === file && entry.kind === 'unsupported' && !entry.name);
  // Build requirements were never why the user has a package.
  const known = before.filter(
    ({ file, group }) => !BUILD_GROUPS.includes(group) && !isUnreadable(file),
  );
  const words = Object.entries(others).map(([file, text]) => ({
    file,
    names: new Set((text.match(/\w[\w.-]*/g) ?? []).map(normalized)),
  }));

  const moved: Record<string, string> = {};
  const gone = droppedIn({ before: known, after });
  for (const name of gone) {
    const wasRequired = known.some((entry) => entry.name === name && entry.kind === 'required');
    const home = !wasRequired && words.find(({ names }) => names.has(name));
    if (home) moved[name] = home.file;
  }
  return { dropped: gone.filter((name) => !moved[name]), moved };
}
