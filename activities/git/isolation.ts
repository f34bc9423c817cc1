import { childEnvironment, type Environment, without } from '../process/environment.js';
import type { RepoKind } from './allowed.js';
import { SYNC_SETTINGS } from './sync.js';

/** Settings that win over any config file. */
export const SETTINGS = [
  'core.hooksPath=/dev/null',
  'core.fsmonitor=',
  'core.quotePath=false',
  'commit.gpgSign=false',
  'gc.auto=0',
  'maintenance.auto=false',
  ...SYNC_SETTINGS,
];

const COMMON_VARIABLES = {
  LC_ALL: 'C',
  GIT_TERMINAL_PROMPT: '0',
  // Without this, even `git status` rewrites the index.
  GIT_OPTIONAL_LOCKS: '0',
  GIT_NO_REPLACE_OBJECTS: '1',
  // A partial clone would otherwise go to the network for what it lacks.
  GIT_NO_LAZY_FETCH: '1',
  GIT_ALLOW_PROTOCOL: 'none',
  GIT_AUTHOR_NAME: 'cih',
  GIT_AUTHOR_EMAIL: 'cih@localhost',
  GIT_COMMITTER_NAME: 'cih',
  GIT_COMMITTER_EMAIL: 'cih@localhost',
};

// Git before 2.32 has no variable for the global config, so it gets no home either.
const WITHOUT_USER_CONFIG = {
  HOME: '/dev/null',
  XDG_CONFIG_HOME: '/dev/null',
  GIT_CONFIG_NOSYSTEM: '1',
  GIT_ATTR_NOSYSTEM: '1',
};

const STARTS_A_PROGRAM = /^(EDITOR|VISUAL|PAGER|SSH_ASKPASS|PREFIX)$/i;

/** The target is read with the user's config, which holds `safe.directory` and their ignores. */
export function gitEnvironment(kind: RepoKind): Environment {
  return {
    ...without(childEnvironment(), (name) => STARTS_A_PROGRAM.test(name)),
    ...COMMON_VARIABLES,
    ...(kind === 'private' ? WITHOUT_USER_CONFIG : {}),
  };
}
