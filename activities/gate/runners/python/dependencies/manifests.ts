import { posix } from 'node:path';
import { TomlError } from 'smol-toml';
import type { Dependency } from '../../../../../rules/gate/dependencies.js';
import { firstLine } from '../../../../../rules/gate/format.js';
import { matcher } from '../../../../../rules/gate/paths.js';
import { linesIn, nameIn, type Place, requirement } from './requirement.js';
import { pyprojectWith, readLock, readPyproject } from './toml.js';

/** Paths are from the package's folder. Deeper files belong to samples or to other packages. */
export const isManifest = matcher([
  '{pyproject.toml,setup.cfg,setup.py,uv.lock,poetry.lock,pdm.lock,pylock.toml}',
  '{,*/}*{requirements,constraints}*.{txt,in}',
  'requirements/*.{txt,in}',
]);

const OPTIONS_SECTION = /^\[options(\.extras_require)?\]/;
const ITSELF = /^(-e |--editable[ =])?(file:)?\.[./]*(\[.*\])?$/;

const withoutBom = (text: string): string => text.replace(/^\ufeff/, '');
const sectionsOf = (text: string): string[] => withoutBom(text).split(/^(?=\[)/m);

function readRequirements(file: string, text: string): Dependency[] {
  const kind = posix.basename(file).includes('constraints') ? 'pin' : 'optional';
  const fromPackage = (_: string, option: string, path: string): string =>
    `${option.includes('-c') ? '-c' : '-r'} ${posix.join(posix.dirname(file), path)}`;
  return linesIn(text)
    .filter((line) => !ITSELF.test(line))
    .map((line) => line.replace(/^(-r|-c|--requirement|--constraint)[ =]?([^:]+)$/, fromPackage))
    .map((line) => line.replace(/^(-e |--editable[ =])/, ''))
    .map((line) => ({ file, group: '', name: nameIn(line), text: line, kind }));
}

function readSetupCfg(file: string, text: string): Dependency[] {
  return sectionsOf(text).flatMap((section) => {
    const [header, isExtras] = OPTIONS_SECTION.exec(section) ?? [];
    if (!header) return [];
    const settings = section.matchAll(/^([\w.-]+)[ \t]*[=:](.*(?:\r?\n(?:[ \t#].*)?)*)/gm);
    return [...settings].flatMap(([, group = '', value = '']) => {
      // The file that `file:` names is read on its own.
      const isList = isExtras || /^(install_requires|setup_requires|tests_require)$/.test(group);
      if (!isList || value.trim().startsWith('file:')) return [];
      const kind = group === 'install_requires' ? 'required' : 'optional';
      const lines = linesIn(
        value.trim().includes('\n') || /;.*['"]/.test(value) ? value : value.replaceAll(';', '\n'),
      );
      return lines
        .filter((line) => !line.startsWith('%('))
        .map((line) => requirement({ file, group, kind }, line));
    });
  });
}

/** The lists that `setup.py` passed to `setup`, by name. */
export function readSetupLists(file: string, lists: Record<string, string[]>): Dependency[] {
  return Object.entries(lists).flatMap(([group, lines]) => {
    const place: Place = {
      file,
      group,
      kind: group === 'install_requires' ? 'required' : 'optional',
    };
    return lines.flatMap(linesIn).map((line) => requirement(place, line));
  });
}

/** Any manifest but `setup.py`, which has to be run. */
export function readManifest(file: string, text: string): Dependency[] {
  if (file === 'setup.cfg') return readSetupCfg(file, text);
  if (/\.(txt|in)$/.test(file)) return readRequirements(file, withoutBom(text));
  try {
    return (file === 'pyproject.toml' ? readPyproject : readLock)(file, withoutBom(text));
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    const text = `line ${error.line}: ${firstLine(error.message)}`;
    return [{ file, group: '', name: '', kind: 'invalid', text }];
  }
}

function setupCfgWith(old: string, changed: string): string {
  const part = (text: string, isOptions: boolean): string =>
    sectionsOf(text)
      .filter((section) => OPTIONS_SECTION.test(section) === isOptions)
      .map((section) => section.trim())
      .join('\n\n');
  if (part(old, true) === part(changed, true)) return old;
  if (part(old, false) === part(changed, false)) return changed;
  return `${part(old, false)}\n\n${part(changed, true)}\n`;
}

export function withDependencies(file: string, old: string, changed: string): string {
  if (file === 'setup.cfg') return setupCfgWith(old, changed);
  if (file !== 'pyproject.toml') return old;
  try {
    const [before, after] = [withoutBom(old), withoutBom(changed)];
    const merged = pyprojectWith(before, after);
    return merged === before ? old : merged === after ? changed : merged;
  } catch (error) {
    if (error instanceof TomlError) return old;
    throw error;
  }
}
