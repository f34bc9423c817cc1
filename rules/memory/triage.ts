import type { Merged, MergedWork } from '../../schemas/memory/work.js';

const BOT = /\[bot\]|[-_ ]bot$|^(dependabot|renovate|greenkeeper|github-actions|weblate)\b/i;
const CHORES = ['build', 'chore', 'ci', 'docs', 'release', 'style'];
const BUMPS = [
  /^(bump|update|upgrade|pin)\w* (dependency )?\S+ (from \S+ )?to (v\d|\^?\d+\.\d)/i,
  /^(bump|update|upgrade)\w* (the |all |dev )?(version|dependencies|deps|lock ?file)( to \S+)?$/i,
  /^((prepare )?release |version )?v?\d+\.\d+\S*$/i,
];
const TIDYING =
  /^((fix|correct)\w* )?(a |some )?(typos?|spelling)\b|^(fix |run )?(lint|formatting|whitespace)$/i;

const LOCKS = /(^|\/)([^/]*\.lock|[^/]*-lock\.(json|yaml)|npm-shrinkwrap\.json|go\.sum)$/;
const MANIFESTS = /(^|\/)(package\.json|go\.mod|requirements[^/]*\.txt)$/;
const NO_CODE: [string, RegExp][] = [
  ['lock files', LOCKS],
  ['lists of dependencies', MANIFESTS],
  ['documents', /\.(md|mdx|rst|adoc)$|(^|\/)(README|LICEN[CS]E|CHANGELOG|AUTHORS)(\.txt)?$/i],
  ['translations', /\.(po|pot|xlf)$|(^|\/)(locales?|translations)\/.*\.(json|ya?ml|properties)$/],
  ['repo settings', /^\.(github|circleci)\/.*\.ya?ml$|(^|\/)\.(gitignore|editorconfig)$/],
];

export function isBot(name: string): boolean {
  return BOT.test(name);
}

/** Files whose diff tells a reader nothing. */
export function isGenerated(path: string): boolean {
  return LOCKS.test(path) || /\.(min\.\w+|map|snap|svg)$/.test(path);
}

/** The parts of `type(scope): subject`. Any other title is all subject. */
export function titleParts(title: string): { type: string; scope: string; subject: string } {
  const known = 'feat|feature|fix|bugfix|hotfix|perf|refactor|test|revert';
  const prefix = new RegExp(`^(${known}|${CHORES.join('|')})(?:\\(([^)]*)\\))?!?:\\s*`, 'i');
  const [whole = '', type = '', scope = ''] = prefix.exec(title) ?? [];
  const subject = title.slice(whole.length).replace(/ ?\(#\d+\)$/, '');
  return { type: type.toLowerCase(), scope, subject: subject.trim() };
}

/** Why the work is not worth an entry, judged by its title and author alone; null if it may be. */
export function trivialByTitle({ title, author, byBot }: Merged): string | null {
  const { type, scope, subject } = titleParts(title);
  if (byBot) return `made by a bot, ${author}`;
  if (/^deps(-dev)?$/.test(scope) || BUMPS.some((bump) => bump.test(subject))) {
    return 'a version bump';
  }
  if (type === 'revert' || /^revert "/i.test(title)) return 'a revert';
  return CHORES.includes(type) ? `trivia: its title marks it as ${type}` : null;
}

export function trivialByContent({ title, files, issue }: MergedWork): string | null {
  if (files.length === 0) return 'trivia: it changes no file';
  if (!issue && TIDYING.test(titleParts(title).subject)) return 'trivia: spelling or formatting';

  const kinds = files.map(({ path }) => NO_CODE.find(([, pattern]) => pattern.test(path))?.[0]);
  if (kinds.includes(undefined)) return null;
  return `trivia: it changes only ${[...new Set(kinds)].join(' and ')}`;
}
