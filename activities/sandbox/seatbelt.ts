import type { Rule } from './rules.js';

export const SANDBOX_EXEC = '/usr/bin/sandbox-exec';

const PREAMBLE = [
  '(version 1)',
  '(allow default)',
  '(deny file-write*)',
  '(allow file-write* (subpath "/dev"))',
  // Each of these would have a program started, or a credential fetched, outside the sandbox.
  '(deny appleevent-send lsopen job-creation)',
  '(deny process-exec (regex #"/git-credential-[^/]*$"))',
];

function clauses({ access }: Rule, index: number): string[] {
  const below = `(subpath (param "P${index}"))`;
  if (access === 'read') return [`(allow file-read-data ${below})`, `(deny file-write* ${below})`];
  if (access === 'hidden') {
    return [
      `(deny file-read-data file-write* ${below})`,
      `(deny network-outbound (remote unix-socket ${below}))`,
    ];
  }
  // Nothing can be mounted here, so a private folder is the real one. It cannot be swapped for a link.
  return [
    `(allow file-read-data file-write* ${below})`,
    `(deny file-write-unlink (literal (param "P${index}")))`,
  ];
}

/** The arguments that go between `sandbox-exec` and the program. Paths are never profile text. */
export function seatbeltArguments(rules: Rule[]): string[] {
  const parameters = rules.flatMap(({ path }, index) => ['-D', `P${index}=${path}`]);
  return [...parameters, '-p', [...PREAMBLE, ...rules.flatMap(clauses)].join('\n')];
}
