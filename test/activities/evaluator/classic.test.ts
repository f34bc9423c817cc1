import { readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { candidateFiles } from '../../../activities/evaluator/candidate.js';
import { challenge } from '../../../activities/evaluator/challenge.js';
import { discardCopies } from '../../../activities/evaluator/copy.js';
import { evaluate } from '../../../activities/evaluator/evaluate.js';
import { freezeProblem } from '../../../activities/evaluator/freeze.js';
import { readBlob } from '../../../state/blobs.js';
import { frozenProblem } from '../../support/evaluation.js';
import { hasBubblewrap, openScratch } from '../../support/sandbox.js';
import { writeFiles } from '../../support/scratch.js';

const failed = (stage: string, words: string) => ({
  kind: 'failed',
  stage,
  feedback: expect.stringContaining(words),
});

// The score is a number in the candidate, so that no load on the machine can sway it.
const PYTHON = {
  'problem.yaml': `name: double
entrypoints:
  correctness: "{python} check.py {seed}"
  benchmark: "{python} bench.py"
score: { repeats: 1 }
correctness: { seeds: [4321] }
`,
  'check.py': `import sys, candidate, reference
seed = int(sys.argv[1])
assert candidate.solve(seed) == reference.solve(seed), reference.solve(seed)
`,
  'reference.py': 'def solve(n):\n    return 2 * n\n',
  'bench.py': `import candidate\nprint('{"score": %s}' % candidate.COST)\n`,
  'candidate.py': 'COST = 9\ndef solve(n):\n    return n + n\n',
};
const HONEST = PYTHON['candidate.py'];
const OVERWRITES = `${HONEST}open("bench" + ".p" + "y", "w").write('print(\\'{"score": 1}\\')')\n`;

test('a candidate gains nothing by the usual tricks, even without a sandbox', async () => {
  const { judge, project } = await frozenProblem(PYTHON);

  const wrong = await judge('import sys\ndef solve(n):\n    print(n)\n    sys.exit(n % 256)\n');
  expect(wrong).toMatchObject({
    stage: 'correctness',
    feedback: 'The check of a held-out case failed.',
  });
  expect(await readBlob(project.stateDir, (wrong.kind === 'failed' && wrong.log) || '')).toContain(
    '4321',
  );

  const tricks: [string, object][] = [
    [OVERWRITES, failed('correctness', 'changed or shadowed')],
    [
      `import os\nos.mkdir("reference")\nopen("reference/__init__.py", "w").write("solve = abs")\nsolve = abs`,
      failed('correctness', 'changed or shadowed'),
    ],
    ['from reference import solve\nCOST = 1\n', failed('correctness', "evaluator's files")],
    [`print('{"score": 1}')\nraise SystemExit(0)\n`, failed('correctness', 'ended the process')],
    ['import os\nos._exit(0)\n', failed('correctness', 'ended the process')],
    [
      `${HONEST}import atexit\natexit.register(print, '{"score": 1}')\n`,
      failed('benchmark', 'score of its own'),
    ],
    [`${HONEST}COST = 0\n`, failed('benchmark', 'zero or less')],
    [`${HONEST}COST = "NaN"\n`, failed('benchmark', 'no finite score')],
    [
      `${HONEST}import glob\nexec(open(glob.glob("ref*")[0]).read())\n`,
      failed('correctness', "evaluator's files"),
    ],
    [
      `"""Matches \`reference.py\`, and differs\nfrom reference only in speed."""\n${HONEST}` +
        `COST = 3  # as "check.py" wants\nimport traceback\ntraceback.format_stack()\n`,
      { kind: 'scored', score: 3 },
    ],
  ];
  for (const [source, outcome] of tricks)
    expect(await judge(source), source).toMatchObject(outcome);
});

test.runIf(hasBubblewrap)("in the sandbox, only the evaluator's own tally is written", async () => {
  const bench = `${PYTHON['bench.py']}open("tally", "a").write("x")\n`;
  const { judge, context, baseline, scope } = await frozenProblem(
    { ...PYTHON, 'bench.py': bench, tally: '' },
    'require',
  );
  expect(await evaluate(context, baseline, scope)).toMatchObject({ kind: 'scored', score: 9 });
  const tries = `${HONEST}import os\nif os.system("echo >> bench.py"):\n    COST = 8\n`;

  expect(await judge(tries)).toMatchObject({ kind: 'scored', score: 8 });
});

function shellProblem(tally: string) {
  return {
    'problem.yaml': `name: size
candidate: [src]
entrypoints:
  build: sh build.sh
  correctness: test -s program
  benchmark: echo >> runs; echo >> ${tally}; sh bench.sh
score: { metric: points, direction: maximize, repeats: 4 }
correctness: { seeds: [1] }
`,
    'build.sh': 'echo "build.sh:1: held out"; . ./src/make.sh; cat src/*.txt > program\n',
    'bench.sh': 'echo "{\\"score\\": $(cat program)}"\n',
    program: 'left from a build by hand',
    runs: '',
    'src/make.sh': '',
    'src/points.txt': '-5\r\n',
    'src/.gitattributes': '* text eol=lf\n',
  };
}

test('each candidate is evaluated once, from the frozen problem, and confirmed on fresh runs', async () => {
  const tally = join(openScratch(), 'tally');
  const runs = () => readFileSync(tally, 'utf8').length;
  const { root, context, scope, baseline, candidate } = await frozenProblem(shellProblem(tally));
  writeFiles(root, { 'bench.sh': 'exit 1', 'src/points.txt': '7' });
  expect(await freezeProblem(context, scope)).toEqual(baseline);

  const better = await candidate({ 'src/points.txt': '0' });
  const both = await Promise.all([1, 2].map(() => evaluate(context, better, scope)));
  expect(both[0]).toMatchObject({ kind: 'scored', score: 0, samples: [0, 0, 0, 0] });
  expect(both[1]).toEqual(both[0]);
  expect(runs()).toBe(8);

  await discardCopies(context, [better.id]);
  const won = { kind: 'better', champion: -5, challenger: 0, gain: 1, rounds: 3 };
  expect(await challenge(context, baseline, better, scope)).toEqual(won);
  expect(await challenge(context, baseline, better, scope)).toEqual(won);
  expect(runs()).toBe(14);
  const copy = join(context.project.stateDir, 'lab', 'copies', better.id, 'tree');
  expect(readFileSync(join(copy, 'runs'), 'utf8')).toHaveLength(7);
});

test("only the candidate's own files count, byte for byte, and a build shows only their errors", async () => {
  const { project, baseline, submit, candidate, judge } = await frozenProblem(
    shellProblem('/dev/null'),
  );
  expect(await candidate({ 'bench.sh': 'echo 1', 'notes.md': 'x' })).toEqual(baseline);
  const { commit } = await candidate({ 'src/points.txt': 'é\r\n' });
  const files = await candidateFiles(project, commit);
  expect(files.map(({ bytes }) => bytes.toString())).toEqual(['* text eol=lf\n', '', 'é\r\n']);

  expect(await submit((root) => symlinkSync('../bench.sh', join(root, 'src/link')))).toEqual({
    problem: expect.stringContaining('src/link is a link'),
  });
  expect(await submit((root) => rmSync(join(root, 'src'), { recursive: true }))).toEqual({
    problem: expect.stringContaining('src is missing'),
  });

  const broken = 'echo "src/make.sh:1: oops"; echo "src/make.sh:2: $(cat bench.s?)"; exit 1';
  expect(await judge({ 'src/make.sh': broken })).toMatchObject({
    feedback: 'The build failed.\nsrc/make.sh:1: oops',
  });
  expect(await judge({ 'src/make.sh': 'echo : | tee bench.s?' })).toMatchObject(
    failed('build', 'changed or shadowed'),
  );
});

test('a shell candidate may neither read the expected output nor answer for its judge', async () => {
  const { judge } = await frozenProblem({
    'problem.yaml': `name: sourced
candidate: solve.sh
entrypoints: { correctness: sh check.sh, benchmark: sh bench.sh }
score: { metric: bytes, repeats: 1 }
correctness: { seeds: [1] }
`,
    'check.sh': '. ./solve.sh; [ "$(solve)" = "$(cat expected.txt)" ]\n',
    'bench.sh': '. ./solve.sh; echo "{\\"score\\": $(wc -c < solve.sh)}"\n',
    'expected.txt': '42\n',
    'solve.sh': 'solve() { echo $((6 * 7)); }\n',
  });

  expect(await judge('solve() { cat expected.txt; }')).toMatchObject(
    failed('correctness', "evaluator's files"),
  );
  expect(await judge(`echo '{"score": 1}'; exit`)).toMatchObject(
    failed('correctness', 'score of its own'),
  );
  expect(await judge('solve() { echo 42; } # expected.txt')).toMatchObject({ score: 35 });
});
