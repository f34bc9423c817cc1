/** Which repo a command acts on: the user's, or one in the state folder. */
export type RepoKind = 'target' | 'private';

const READING = [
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
const FORMS: Record<RepoKind, string[]> = {
  target: [...READING, 'config --get', 'fetch', 'status', 'version', 'worktree list'],
  private: [
    ...READING,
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

/** There is no `push`, `add` or `commit` to be had: files are staged by name, or not at all. */
export function assertAllowed(place: RepoKind, args: string[]): void {
  const fits = (form: string): boolean => {
    const words = form.split(' ');
    if (words[0] === 'update-index' && args.length !== words.length) return false;
    return words.every((word, index) => args[index] === word);
  };
  if (!FORMS[place].some(fits)) {
    throw new Error(`cih does not run "git ${args.join(' ')}" in a ${place} repo`);
  }
}
