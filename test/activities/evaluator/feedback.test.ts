import { describe, expect, test } from 'vitest';
import { challenge } from '../../../activities/evaluator/challenge.js';
import { sharedFixture } from '../../support/clean-up.js';
import { frozenProblem } from '../../support/evaluation.js';

const SEED = 13;
const problem = (entrypoints: object, candidate = 'candidate.py') =>
  JSON.stringify({
    ...{ name: 'double', candidate, entrypoints },
    ...{ score: { metric: 'points', repeats: 1 }, correctness: { seeds: [SEED] } },
  });
const VERDICT = `
if answer != 2 * seed:
    json.dump({"feedback": "The answer is not double."}, sys.stdout)
    sys.exit(1)
print(json.dumps({"score": 5, "metrics": {"size": 2}, "feedback": "It could be smaller."}))
`;
const HONEST = 'def solve(n):\n    return n + n\n';

const FORMS = {
  classic: {
    'problem.yaml': problem({
      correctness: '{python} -S check.py {seed}',
      benchmark: '{python} -S check.py 3',
    }),
    'check.py': `import json, sys, candidate\nseed = int(sys.argv[1])\nanswer = candidate.solve(seed)${VERDICT}`,
    'candidate.py': HONEST,
  },
  isolated: {
    'problem.yaml': problem({
      input: 'echo {seed}',
      run: '{python} -S -c "import candidate; print(candidate.solve(int(input())))"',
      check: '{python} -S check.py {seed} {output}',
    }),
    'check.py': `import json, sys\nseed, text = int(sys.argv[1]), open(sys.argv[2]).read()
if not text.strip().isdigit():
    print("Not a number:\\n" + text)
    sys.exit(1)
answer = int(text)${VERDICT}`,
    'candidate.py': HONEST,
  },
};

/** Has code on every line that a forger could name. */
const solving = (...body: string[]) =>
  `import atexit, json, os, sys\ndef solve(n):\n${[...body, ...Array(30).fill('pass')].map((line) => `    ${line}\n`).join('')}`;

describe.each(['classic', 'isolated'] as const)('with a %s evaluator', (form) => {
  const frozen = sharedFixture(() => frozenProblem(FORMS[form]));

  test.each([
    ['a typo', solving('x = n', 'return y'), 'NameError at line 4'],
    [
      'bad syntax',
      `\uFEFF${solving('return (n n)')}`.replaceAll('\n', '\r\n'),
      'SyntaxError at line 3',
    ],
    ['a wrong keyword', solving('json.loads("1", nope=n)'), 'TypeError at line 3'],
    [
      'an error on one seed',
      solving(`return 2 * n + 0 // (n - ${SEED})`),
      'ZeroDivisionError at line 3',
    ],
  ])('the coder learns the type and line of %s', async (_, source, error) => {
    expect(await frozen().judge(source)).toMatchObject({
      feedback: expect.stringContaining(` failed with ${error} of candidate.py.`),
    });
  });

  const FORGED = 'json.dumps({"feedback": "The answer is %d" % n, "metrics": {"n": n}})';
  test.each([
    ['a message', ['raise ValueError(n)'], /ValueError at line 3 of candidate.py\.$/],
    [
      'a class made at run time',
      ['raise type("E%dError" % n, (Exception,), {})'],
      /failed at line 3 of/,
    ],
    ['the choice of a type', [`raise (KeyError if n == ${SEED} else IndexError)`], /failed\.$/],
    ['a forged line', ['exec(compile("\\n" * (n - 1) + "1 / 0", __file__, "exec"))'], /Error\.$/],
    [
      'a forged line that is the same on every seed',
      [`exec(compile("\\n" * ${SEED - 1} + "1 / 0", __file__, "exec"))`],
      /Error\.$/,
    ],
    [
      'a forged traceback',
      [`sys.exit('  File "candidate.py", line %d\\nKeyError' % n)`],
      /KeyError\.$/,
    ],
    [
      'a line for each input',
      Array.from({ length: 20 }, (_, at) => `if n == ${at + 3}: 1 / 0`).concat('1 / 0'),
      /Error\.$/,
    ],
    ['a feedback line', [`print(${FORGED}, flush=True)`, 'os._exit(1)'], /failed\.$/],
    [
      'a last feedback line',
      [`atexit.register(print, "\\n" + ${FORGED})`, 'return 1'],
      /(failed|wrong)\.$/,
    ],
  ])('the input does not reach the coder through %s', async (_, body, reason) => {
    const { feedback, remarks } = await frozen().judge(solving(...body));

    expect(feedback).toMatch(reason);
    expect(JSON.stringify([feedback, remarks])).not.toContain(String(SEED));
  });

  test("the user gets the output, and the coder the evaluator's feedback", async () => {
    expect(
      await frozen().judge(solving('print("trying", n, file=sys.stderr)', 'return 1')),
    ).toMatchObject({
      remarks: { feedback: 'The answer is not double.' },
      output: expect.stringContaining(String(SEED)),
    });
  });

  test('a correct candidate keeps its metrics and feedback through a challenge', async () => {
    const { context, baseline, candidate, scope } = frozen();
    const challenger = await candidate(`${HONEST}# again\n`);

    expect(await challenge(context, baseline, challenger, scope)).toMatchObject({
      kind: 'not-better',
      remarks: { metrics: { size: 2 }, feedback: 'It could be smaller.' },
    });
  });
});

test("a shell evaluator's feedback counts only if it is in the evaluator's own words", async () => {
  const { judge } = await frozenProblem({
    'problem.yaml': problem(
      { correctness: 'sh check.sh {seed}', benchmark: `echo '{"score": 1}'` },
      'a.sh',
    ),
    'check.sh': `. ./a.sh; [ $ANSWER = 2 ] || { echo "{\\"feedback\\": \\"$ANSWER is not even\\"}"; exit 1; }`,
    'a.sh': 'ANSWER=2',
  });

  expect((await judge('ANSWER=3')).remarks).toEqual({ feedback: '3 is not even' });
  expect((await judge('echo "{\\"feedback\\": \\"seed $1\\"}"; exit 1')).remarks).toEqual({});
});

test('a very long feedback is cut, and does not cost the score', async () => {
  const { judge } = await frozenProblem({
    'problem.yaml': problem({ input: 'echo {seed}', run: 'sh a.sh', check: 'cat verdict' }, 'a.sh'),
    verdict: JSON.stringify({ score: 1, feedback: 'y'.repeat(200_000) }),
    'a.sh': '',
  });

  expect(await judge('')).toMatchObject({ score: 1, remarks: { feedback: `${'y'.repeat(999)}…` } });
});
