// The package managers: which one a project uses, how it installs, and what its failures mean.

export interface Manager {
  program: 'npm' | 'pnpm' | 'yarn';
  /** Its lock files, and a file that it leaves in node_modules. */
  locks: string[];
  marker: string;
  /** It can bring a copy of the user's node_modules up to date. */
  isIncremental: boolean;
  /** The arguments of each call, as shell words. */
  calls(hasLock: boolean): string[];
}

const NPM_FLAGS = '--include=dev --no-audit --no-fund --loglevel=error';

const npm: Manager = {
  program: 'npm',
  locks: ['npm-shrinkwrap.json', 'package-lock.json'],
  marker: '.package-lock.json',
  isIncremental: true,
  // Only `ci` compares the lock file with the manifests, but it would fetch and build everything.
  calls: (hasLock) => [
    ...(hasLock ? [`ci --dry-run --ignore-scripts ${NPM_FLAGS}`] : []),
    `install --no-save ${NPM_FLAGS}`,
  ],
};

const pnpm: Manager = {
  program: 'pnpm',
  locks: ['pnpm-lock.yaml'],
  marker: '.modules.yaml',
  isIncremental: false,
  // Where it cannot link from its store, pnpm would start a new one in node_modules.
  calls: (hasLock) => [
    `install --${hasLock ? '' : 'no-'}frozen-lockfile --prod=false --package-import-method=clone-or-copy \${PNPM_HOME:+--store-dir "$PNPM_HOME/store"}`,
  ],
};

/** Its `--frozen-lockfile` overlooks a workspace's members, so see `unlockedIn`. */
const yarnClassic: Manager = {
  program: 'yarn',
  locks: ['yarn.lock'],
  marker: '.yarn-integrity',
  isIncremental: true,
  calls: () => ['install --non-interactive --no-progress --production=false'],
};

const yarn: Manager = {
  ...yarnClassic,
  marker: '.yarn-state.yml',
  calls: (hasLock) => [`install --${hasLock ? '' : 'no-'}immutable`],
};

/** Null for one that cih cannot drive. `has` tells whether the install's root holds a file. */
export function managerOf(declared: unknown, has: (file: string) => boolean): Manager | null {
  const [name, version = ''] = typeof declared === 'string' ? declared.split('@') : [];
  const isModern = version ? !version.startsWith('1.') : has('.yarnrc.yml');
  const all = [pnpm, isModern ? yarn : yarnClassic, npm];
  if (name) return all.find(({ program }) => program === name) ?? null;

  const isUsed = ({ marker }: Manager): boolean => has(`node_modules/${marker}`);
  const locked = all.filter(({ locks }) => locks.some(has));
  if (locked.length === 0 && (has('bun.lock') || has('bun.lockb'))) return null;
  const fallback = has('pnpm-workspace.yaml') ? pnpm : npm;
  return locked.find(isUsed) ?? locked[0] ?? all.find(isUsed) ?? fallback;
}

/** The ranges that Yarn had to add to its lock file. */
export function unlockedIn(before: string, after: string): string[] {
  const rangesIn = (lock: string): string[] =>
    [...lock.matchAll(/^([^\s#].*):\r?$/gm)].flatMap(([, line = '']) =>
      line.replaceAll('"', '').split(', '),
    );
  const known = new Set(rangesIn(before));
  return rangesIn(after).filter((range) => !known.has(range));
}

const OFFLINE =
  /\b(ENOTFOUND|EAI_AGAIN|ECONN\w+|E\w+UNREACH|ETIMEDOUT|ENOTCACHED|E(40[1378]|429|5\d\d))\b|ERR_SOCKET|NO_OFFLINE|_FETCH_(40[1378]|429|5\d\d)|trouble with your network/;
const STALE_LOCK =
  /package-lock\.json.* in sync|_OUTDATED_LOCKFILE|_LOCKFILE_MISSING_DEPENDENCY|YN0028/;
const CONTRADICTION =
  /\b(ERESOLVE|EINTEGRITY|EOVERRIDE|EINVALID(TAG|PACKAGE)NAME)\b|ERR_PNPM_(TARBALL_INTEGRITY|PEER_DEP_ISSUES|WORKSPACE_PKG_NOT_FOUND|NO_MATCHING_VERSION_INSIDE|CATALOG_ENTRY|\w*PATCH)|Integrity check failed|YN0018/;
const NOT_FOUND =
  /\b(ETARGET|E404|ENOVERSIONS)\b|ERR_PNPM_(NO_MATCHING_VERSION|FETCH_404)|Couldn't find (any versions|package)|^error .*(Not found|404 Not Found)|YN00(35|82)/m;

/** Whose fault a failed install is, as far as its output tells. */
export function readFailure(
  output: string,
  changesSettings = false,
): 'machine' | 'lock' | 'manifest' | 'not found' {
  // Warnings tell of retries that worked, and of conflicts that were overridden.
  const errors = output.replace(/^\W*(npm )?(warn|warning|info)\b.*$/gim, '');
  if (OFFLINE.test(errors)) return 'machine';
  if (STALE_LOCK.test(errors)) return 'lock';
  // Another version of pnpm than the project's reads the same settings differently.
  if (changesSettings && errors.includes('_LOCKFILE_CONFIG_MISMATCH')) return 'lock';
  if (CONTRADICTION.test(errors)) return 'manifest';
  return NOT_FOUND.test(errors) ? 'not found' : 'machine';
}
