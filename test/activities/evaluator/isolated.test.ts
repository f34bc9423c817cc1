import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { serveTrials } from '../../../activities/agents/trial-server.js';
import { evaluate } from '../../../activities/evaluator/evaluate.js';
import { evaluatorTrial, trialsIn } from '../../../activities/evaluator/trials.js';
import { checkout } from '../../../activities/git/index.js';
import { childEnvironment } from '../../../activities/process/environment.js';
import { shell } from '../../../activities/process/run.js';
import { runConfined } from '../../../activities/sandbox/confine.js';
import { filesNamedBy } from '../../../activities/sandbox/held-out.js';
import { allow } from '../../../activities/sandbox/rules.js';
import { readFleet, readScript } from '../../../config/optimize/fleet-file.js';
import { packageFile } from '../../../system/paths.js';
import { frozenProblem } from '../../support/evaluation.js';
import { needs } from '../../support/needs.js';
import { hasBubblewrap } from '../../support/sandbox.js';
import { scratch, writeFiles } from '../../support/scratch.js';

// The answer is the input with any padding, and the score is its length.
const ECHO = {
  'problem.yaml': `name: echo
candidate: answer.sh
entrypoints:
  input: echo {seed} | tee expected
  run: sh {candidate}
  check: sh check.sh {output}
score: { metric: bytes, repeats: 1 }
correctness: { seeds: [4321] }
`,
  'check.sh': 'grep -q "$(cat expected)" "$1" && echo "{\\"score\\": $(wc -c < "$1")}"\n',
  'answer.sh': 'cat; echo padding\n',
};

test('a candidate that runs alone is judged by its output, in measured runs too', async () => {
  const { judge } = await frozenProblem(ECHO);

  expect(await judge('test -e kept && exit 1; : > kept; cat')).toMatchObject({ score: 5 });
  expect(await judge(`echo '{"score": 1}'`)).toMatchObject({ stage: 'correctness' });
  expect(await judge('ln -sf "$PWD/../evaluator/expected" ../../alone/out')).toMatchObject({
    feedback: 'The candidate replaced its output.',
  });
  expect(await judge('cat; echo : > ../evaluator/check.sh')).toMatchObject({
    feedback: expect.stringContaining('changed or shadowed'),
  });
});

test('a candidate that hangs fails by itself', async () => {
  const { context, baseline, scope, judge } = await frozenProblem({
    'problem.yaml': `name: idle
candidate: idle.sh
entrypoints: { correctness: sh idle.sh, benchmark: "echo '{\\"score\\": 1}'" }
correctness: { seeds: [1] }
`,
    'idle.sh': '',
  });
  expect(await evaluate(context, baseline, scope)).toMatchObject({ kind: 'scored' });
  context.problem.timeout_seconds = 0.05;

  expect(await judge('sleep 600')).toMatchObject({
    feedback: expect.stringContaining('within 0.05'),
  });
});

test.runIf(hasBubblewrap)('neither a candidate nor a coder sees what is held out', async () => {
  const repo = scratch();
  const root = join(repo, 'problem');
  writeFiles(root, { ...ECHO, 'coder.sh': 'echo cat > answer.sh', '.venv/pyvenv.cfg': 'venv\n' });
  execFileSync('git', ['init', '-q', repo]);
  const { context, project, scope, baseline, judge } = await frozenProblem(root, 'require');
  const secrets = `${root}/check.sh ${repo}/.git/HEAD ${project.stateDir}/lab/evaluator/check.sh`;

  const spy = `cat ${secrets} ../evaluator/expected; touch "$XDG_CACHE_HOME/$$" && cat`;
  expect(await judge(spy)).toMatchObject({ kind: 'scored', score: 5 });

  const worktree = await checkout(project, 'c', baseline.commit, scope);
  const folder = join(project.stateDir, 'trials');
  const options = { worktree: 'c', base: baseline.commit, folder, limit: 2 };
  const server = await serveTrials(folder, () => evaluatorTrial(context, options, scope), scope);
  const ask = `${server.requestFolder}/ask.linked`;
  const command = `cat ${secrets} ${root}/.venv/pyvenv.cfg
    ln -s ${folder}/trials.json ${ask}.answer; ln -s / ${ask}
    while [ -L ${ask}.answer ]; do sleep 0.05; done`;
  const own = `sh ${root}/coder.sh`;
  const trial = server.command;
  const env = childEnvironment();
  const { stdout } = await runConfined(
    {
      argv: shell(`${own}; ${command}; ${trial}; echo : > answer.sh; ${trial}; ${trial}`),
      cwd: worktree.root,
      env,
      timeoutSeconds: 100,
      sandbox: 'require',
      who: 'agent',
      place: { project, root: worktree.root, writable: true },
      rules: [
        ...allow('read', [trial]),
        ...allow('write', [server.requestFolder]),
        ...filesNamedBy(project, own, env),
      ],
    },
    scope,
  );
  await server.close();
  const trials = await trialsIn(folder);

  expect(stdout.split('\n')).toEqual([
    'venv',
    'Correct. Score: 5 (bytes, lower is better)',
    expect.stringMatching(/^It was .*\. Its slowest run took [\d.]+ of the \d+ seconds allowed\.$/),
    '1 trial left.',
    'Failed at correctness. The output for a held-out input is wrong.',
    '0 trials left.',
    expect.stringContaining('No trials are left'),
    '',
  ]);
  expect(trials.map(Object.keys)).toEqual([['candidate'], ['candidate']]);
});

test.runIf(needs('cc'))(
  'the example in C rejects what does not build or is wrong, and times the rest',
  async () => {
    const { fleet, problemDir } = await readFleet(
      packageFile('examples/optimize/distinct-words/fleet.yaml'),
    );
    const { context, judge } = await frozenProblem(problemDir);
    context.problem.score.repeats = 1;
    context.problem.correctness.seeds = [2000];

    const outcomes = [];
    for (const source of await readScript(fleet.coders[0]?.script ?? ''))
      outcomes.push(await judge(source));
    expect(outcomes).toMatchObject([
      { stage: 'build', feedback: expect.stringContaining('hash.h') },
      { stage: 'correctness' },
      { kind: 'scored', score: expect.toSatisfy((score: number) => score > 0) },
    ]);
  },
);
