/** Which repo a command acts on: the user's, or one in the state folder. */
export type RepoKind = 'target' | 'private';

const READ_ONLY = [
  'cat-file',
  'diff-tree',
  'for-each-ref',
  'ls-files',
  'ls-tree',
  'merge-base',
  'rev-list',
  'rev-parse',
];

/** A subcommand that can do more than cih needs is allowed only with these first arguments. */
const ALLOWED: Record<RepoKind, string[]> = {
  target: [
    ...READ_ONLY,
    'check-ref-format',
    'config --get',
    'fetch',
    'status',
    'var GIT_COMMITTER_IDENT',
    'version',
    'worktree list',
  ],
  private: [
    ...READ_ONLY,
    'check-attr',
    'clean',
    'commit-tree',
    'diff-files',
    'grep',
    'hash-object',
    'init',
    'log',
    'merge-recursive',
    'pack-objects',
    'read-tree',
    'update-index --add --remove --replace -z --stdin',
    'update-index --force-remove -z --stdin',
    'update-index -z --index-info',
    'update-ref',
    'write-tree',
  ],
};

/** `push`, `add` and `commit` are never allowed: files are staged only by name. */
export function assertAllowed(kind: RepoKind, args: string[]): void {
  const matches = (form: string): boolean => {
    const words = form.split(' ');
    if (words[0] === 'update-index' && args.length !== words.length) return false;
    return words.every((word, index) => args[index] === word);
  };
  if (!ALLOWED[kind].some(matches)) {
    throw new Error(`cih does not run "git ${args.join(' ')}" in a ${kind} repo`);
  }
}
