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

/** A pattern with syntax that only globs have also forbids what it matches as one. */
const GLOB_ONLY = /[{(|]|^(\.\/|#)/;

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
    // As a glob, `secrets/` also forbids a file of that name.
    const isGlob = at < ALWAYS_FORBIDDEN.length || GLOB_ONLY.test(pattern);
    if (!isGlob || isLifting(pattern)) return [];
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

/** Names each `!` pattern that lifts none of these files, or that reads like "all but this folder". */
export function liftWarnings(files: string[], patterns: string[], subfolder: string): string[] {
  const lifts = patterns.filter(isLifting);
  const forbidden = new Set(lifts.length > 0 ? forbiddenAmong(files, patterns, subfolder) : []);
  const misleads = (lift: string): boolean => {
    const others = patterns.filter((pattern) => pattern !== lift);
    const without = new Set(forbiddenAmong(files, others, subfolder));
    // As a glob, which is how earlier versions read it, `!src/**` forbade everything else.
    const named = lift.endsWith('/**') ? files.filter(asGlob(lift.slice(1), subfolder)) : [];
    return without.size === forbidden.size || named.some((path) => !without.has(path));
  };
  return lifts
    .filter(misleads)
    .map(
      (lift) =>
        `forbidden_paths has "${lift}", which forbids nothing. As in .gitignore, "!" only lifts an earlier pattern, and not for a file inside a forbidden folder; to allow only src, write "/*" and then "!/src/"`,
    );
}
