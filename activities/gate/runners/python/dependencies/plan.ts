import {
  addedIn,
  type Declarations,
  type Dependency,
  groupOf,
} from '../../../../../rules/gate/dependencies.js';
import { normalized } from './requirement.js';

/** One `pip install`, as the lines of its two files. */
export interface PipStep {
  requirements: string[];
  constraints: string[];
  /** Those whose upper limit moved. The version that the user has would not test the new limit. */
  upgrades: string[];
  /** Lines that carry hashes. Pip checks hashes for all of an install or none, so these go apart. */
  hashed: string[];
  /** Says where packages come from, as `--index-url` does. */
  options: string[];
  /** Files to try after a failure, base's first. If pip can fetch none, the machine is at fault. */
  controls: string[][];
}

const isOption = ({ text }: Dependency): boolean => /^-(?![rc] )/.test(text);
const isInstallable = ({ kind }: Dependency): boolean => !['unsupported', 'invalid'].includes(kind);
const plain = ({ text }: Dependency): string => text.replace(/ --hash[= ]\S+/g, '');
const hasUpperLimit = ({ text }: Dependency): boolean => /^[^;]*(<|~=|==)/.test(text);
const isLocked = ({ file, kind }: Dependency): boolean =>
  kind === 'pin' && !/\.(txt|in)$/.test(file);
const isVersion = (entry: Dependency): boolean => entry.name !== '' && !entry.text.includes('@');

const optionsIn = (entries: Dependency[]): string[] =>
  entries.filter((entry) => isOption(entry) && entry.text !== '--require-hashes').map(plain);

/** Lists may exclude each other, as the oldest and the newest versions do, so each gets a step. */
export function planInstall(declared: Declarations, installed: Set<string>): PipStep[] {
  const added = new Set(addedIn(declared).filter(isInstallable));
  const isShared = (entry: Dependency): boolean => entry.kind === 'required' || isLocked(entry);
  const groups = new Set([...added].filter((entry) => !isShared(entry)).map(groupOf));
  if (added.size === 0) return [];

  return (groups.size > 0 ? [...groups] : ['']).map((group) => {
    const applies = (entry: Dependency): boolean =>
      isInstallable(entry) && (isShared(entry) || groupOf(entry) === group);
    const [before, after] = [declared.before.filter(applies), declared.after.filter(applies)];
    const packages = after.filter((entry) => !isOption(entry));

    // What the user chose not to install stays out, unless the change itself asks for it.
    const wanted = packages.filter(
      (entry) =>
        (added.has(entry) && (entry.kind !== 'pin' || installed.has(entry.name))) ||
        (entry.kind !== 'pin' && installed.has(entry.name) && isVersion(entry)),
    );
    const fresh = wanted.filter((entry) => added.has(entry));
    const replaced = before.filter(
      (old) => isVersion(old) && fresh.some(({ name }) => name === old.name),
    );
    const anyOld = before.find((old) => isVersion(old) && !old.text.includes(';'));
    const anyVersion = fresh
      .filter(isVersion)
      .map(({ name }) => name)
      .slice(0, 1);
    const controls = replaced[0]
      ? [plain(replaced[0])]
      : [anyOld ? plain(anyOld) : 'pytest', ...anyVersion];
    const wasLimited = ({ name }: Dependency): boolean =>
      replaced.some((old) => old.name === name && hasUpperLimit(old));

    return {
      requirements: wanted.map(plain),
      constraints: packages.filter(isVersion).map((entry) => plain(entry).replace(/\[.*?\]/, '')),
      upgrades: fresh
        .filter((entry) => wasLimited(entry) && !/^[^;]*==[^*;]*(;|$)/.test(entry.text))
        .map(plain),
      hashed: fresh.filter((entry) => entry.text !== plain(entry)).map(({ text }) => text),
      options: optionsIn(after),
      controls: controls.map((line) => [...optionsIn(before), line]),
    };
  });
}

/** Whether pip's failure could be the requirement's fault, as far as its output tells. */
export function readFailure(output: string): 'requirement' | 'machine' | 'not found' {
  if (/Invalid requirement|Could not open requirements file|DO NOT MATCH THE HASHES/.test(output))
    return 'requirement';
  if (isOffline(output)) return 'machine';
  if (/ResolutionImpossible|No matching distribution|requires a different Python/.test(output))
    return 'not found';
  return 'machine';
}

export function isOffline(output: string): boolean {
  return /Retrying \(Retry|Could not fetch URL|ConnectionError|SSLError/.test(output);
}

/** Whether pip's output says that the entry's marker does not hold here. */
export function isIgnored({ name, text }: Dependency, output: string): boolean {
  const bare = (marker = ''): string => marker.replace(/ --hash.*|[^\w<>=!.]/g, '');
  return [...output.matchAll(/^Ignoring (\S+): markers (.*) don't match/gm)].some(
    ([, ignored = '', marker]) =>
      normalized(ignored) === name && bare(marker) === bare(text.split(';')[1]),
  );
}
