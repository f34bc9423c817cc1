import { shellWord } from '../../rules/text.js';
import type { PackageFiles } from './package-files.js';

function pythonSetups({ has, paths }: PackageFiles): string[] {
  if (has('uv.lock')) return ['uv sync --frozen', 'uv sync --frozen --all-extras --all-groups'];
  if (has('poetry.lock')) return ['poetry install', 'poetry install --all-extras --all-groups'];

  const lists = paths.filter((path) =>
    /^((dev|test)[-_])?requirements([-_/](dev|tests?))?\.txt$/.test(path),
  );
  const isPackage = paths.includes('pyproject.toml') || paths.includes('setup.py');
  const wanted = [...lists.map((path) => `-r ${shellWord(path)}`), ...(isPackage ? ['-e .'] : [])];
  return [['python3 -m venv .venv && .venv/bin/pip install pytest', ...wanted].join(' ')];
}

function nodeSetups({ has }: PackageFiles): string[] {
  if (has('pnpm-lock.yaml')) return ['pnpm install --frozen-lockfile'];
  if (has('yarn.lock'))
    return [`yarn install --${has('.yarnrc.yml') ? 'immutable' : 'frozen-lockfile'}`];
  if (has('package-lock.json') || has('npm-shrinkwrap.json')) return ['npm ci'];
  return has('package.json') ? ['npm install --no-package-lock'] : [];
}

/** The commands that may install what a suite needs, in the order to try them. */
export function setupsFor(language: string | null, files: PackageFiles): string[] {
  if (language === 'Python') return pythonSetups(files);
  return language === 'JavaScript' || language === null ? nodeSetups(files) : [];
}
