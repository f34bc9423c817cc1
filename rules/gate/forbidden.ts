import ignore from 'ignore';
import { ALWAYS_FORBIDDEN, isRepoConfig, matcher } from './paths.js';

/** Upper or lower case, for the defaults alone. */
function inAnyCase(pattern: string): string {
  return pattern.replace(/[a-z]/g, (letter) => `[${letter}${letter.toUpperCase()}]`);
}

/** `!(a|b)` is an extended glob. */
export function isLifting(pattern: string): boolean {
  return /^!(?!\()/.test(pattern);
}

/** The patterns as one `.gitignore` file. One that is anchored counts from the package's folder too. */
function gitignore(patterns: string[], subfolder: string): (path: string) => boolean {
  const folder = subfolder.replace(/[\\*?[]/g, '\\$&');
  const lines = patterns
    .filter((pattern) => !pattern.startsWith('!('))
    .flatMap((pattern) =>
      folder && /\/[^/]/.test(pattern)
        ? [pattern, pattern.replace(/^(!?)\/?/, (_, sign) => `${sign}/${folder}/`)]
        : [pattern],
    );
  const rules = ignore({ ignoreCase: false, allowRelativePaths: true }).add(lines);
  return (path) => rules.ignores(path);
}

/** A pattern also forbids what it matches as a glob, which may have braces or start with `./`. */
function asGlob(pattern: string, subfolder: string): (path: string) => boolean {
  const bare = pattern.replace(/\/+$/, '');
  const glob = bare.includes('/') ? bare.replace(/^\.?\//, '') : `**/${bare}`;
  const matches = matcher(glob ? [glob, `${glob}/**`] : []);
  return (path) =>
    matches(path) ||
    (path.startsWith(`${subfolder}/`) && matches(path.slice(subfolder.length + 1)));
}

/** The defaults come first, so a `!` pattern can lift any of them but the one for `cih.yaml`. */
export function forbiddenAmong(paths: string[], patterns: string[], subfolder: string): string[] {
  const all = [...ALWAYS_FORBIDDEN.map(inAnyCase), ...patterns];
  const globs = all.flatMap((pattern, at) => {
    if (isLifting(pattern)) return [];
    const matches = asGlob(pattern, subfolder);
    const later = all.slice(at + 1).filter(isLifting);
    const isLifted = gitignore(
      later.map((each) => each.slice(1)),
      subfolder,
    );
    return [(path: string) => matches(path) && !isLifted(path)];
  });
  const tests = [isRepoConfig, gitignore(all, subfolder), ...globs];
  return paths.filter((path) => tests.some((forbids) => forbids(path)));
}

/** Names each `!` pattern that makes no difference to these files. */
export function idleLiftWarnings(files: string[], patterns: string[], subfolder: string): string[] {
  const without = (left: string | null): number =>
    forbiddenAmong(
      files,
      patterns.filter((pattern) => pattern !== left),
      subfolder,
    ).length;
  return patterns
    .filter((pattern) => isLifting(pattern) && without(pattern) === without(null))
    .map(
      (pattern) =>
        `forbidden_paths has "${pattern}", which lifts no file of the repo and forbids none. As in .gitignore, lift a forbidden folder itself, not a file in it; to allow only src, write "/*" and then "!/src/"`,
    );
}
