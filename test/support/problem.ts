import { stringify } from 'yaml';

/** The score is the candidate's first line, so no test depends on a clock. */
export function exactProblem(log: string, more = {}) {
  return {
    'problem/value.txt': '100\n',
    'problem/check.sh': `echo "$(head -n1 value.txt)" >>${log}; ! grep -q wrong value.txt ||
{ echo '{"feedback": "Not a plain number."}'; echo "held out: $1" >&2; exit 1; }\n`,
    'problem/score.sh':
      'echo "{\\"score\\": $(head -n1 value.txt), \\"metrics\\": {\\"lines\\": $(wc -l <value.txt)}}"\n',
    'problem/problem.yaml': stringify({
      name: 'smallest',
      description: 'Make the number small.',
      candidate: 'value.txt',
      entrypoints: { correctness: 'sh check.sh {seed}', benchmark: 'sh score.sh' },
      score: { metric: 'points', repeats: 2 },
      correctness: { seeds: [918273] },
      ...more,
    }),
  };
}
