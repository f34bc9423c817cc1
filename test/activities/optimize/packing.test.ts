import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { writePrompt } from '../../../activities/agents/prompt/write.js';
import { challenge } from '../../../activities/evaluator/challenge.js';
import { evaluate } from '../../../activities/evaluator/evaluate.js';
import { thinArchive } from '../../../activities/optimize/archive.js';
import { readScript } from '../../../config/optimize/fleet-file.js';
import { packageFile } from '../../../system/paths.js';
import { sharedFixture } from '../../support/clean-up.js';
import { frozenProblem } from '../../support/evaluation.js';
import { exactProblem } from '../../support/problem.js';

const FOLDER = packageFile('examples', 'optimize', 'triangle-packing');

const example = sharedFixture(async () => {
  const frozen = await frozenProblem(FOLDER);
  const [crossing, tighter] = await readScript(`${FOLDER}/grid.json`);
  const [outside] = await readScript(`${FOLDER}/mover.json`);
  const rival = { ...(await frozen.candidate(tighter)), score: 1.49 };
  return { ...frozen, crossing, outside, rival };
});

async function promptWith(exploration?: object): Promise<string> {
  const { context, project, baseline } = example();
  const config = { job: 'optimize', state_dir: project.stateDir, problem: context.problem };
  const facts = {
    ...{ iteration: 1, attempt: 1, feedback: [], steering: [], coder: 'a', strategy: null },
    problem: { name: 'p', description: '', files: [], metric: 'sum', direction: 'maximize' },
    ...{ baseline_score: 1, champion_score: 2, tried: [], trials: 0, exploration },
  };
  const workspace = { name: 'a', base: baseline.commit, start: baseline.commit };
  const run = { config, target: project.target, testCommand: '' };
  return (await writePrompt({ run, role: 'coder', workspace, facts })).prompt;
}

test('a circle that crosses a side fails, and the feedback names the side', async () => {
  const { judge, crossing } = example();
  expect(await judge(crossing)).toMatchObject({
    kind: 'failed',
    remarks: { feedback: expect.stringContaining('crosses the long side') },
  });
});

test('a packing with no loose circle gets no hint', () => {
  const code = 'import judge; r = 1 - 0.5**0.5; print(judge.judge([(r, r, r)], 1e-9)["feedback"])';
  expect(execFileSync('python3', ['-B', '-c', code], { cwd: FOLDER }).toString()).toBe('\n');
});

test('an edit outside the blocks fails, with its line', async () => {
  const { judge, outside } = example();
  expect((await judge(outside)).feedback).toMatch(/EVOLVE-BLOCK-END may change, but pack\.py:3 /);
});

test('markers that do not pair up are refused when the run starts', async () => {
  const files = Object.entries(exactProblem('/dev/null')).map(([path, text]) => [
    path.replace('problem/', ''),
    text,
  ]);
  await expect(
    frozenProblem({ ...Object.fromEntries(files), 'value.txt': '1\n# EVOLVE-BLOCK-END\n' }),
  ).rejects.toThrow('value.txt:2 has an EVOLVE-BLOCK-END outside any block');
});

test('a race reports its rounds, and says when only the margin stopped a gain', async () => {
  const { context, baseline, rival, scope } = example();
  const strict = { ...context, problem: { ...context.problem, promote_margin_pct: 10 } };
  const lines = new Set<string>();
  const watched = { ...scope, progress: (line: string) => lines.add(line) };

  expect(await challenge(strict, baseline, rival, watched)).toMatchObject({
    kind: 'not-better',
    below_margin: true,
  });
  expect([...lines].slice(0, 2)).toEqual(
    [1, 2].map((round) => `round ${round} against the champion`),
  );
});

test("the archive compares the candidates' files", async () => {
  const { context: lab, baseline, rival } = example();
  const champion = { ...baseline, score: 2 };
  const archive = [rival, { ...champion, id: 'copy' }];
  expect(await thinArchive({ lab, champion, archive, size: 4 })).toEqual([rival.id]);
});

test('the prompt gives the time limit and the margin, and calls only varying scores noisy', async () => {
  await evaluate(example().context, example().baseline, example().scope);
  const prompt = await promptWith();

  expect(prompt).toMatch(
    /within 5 seconds\. That is wall time.*\n.* at least 0\.1% better\.\n.* is exact/,
  );
  expect(prompt).not.toMatch(/nois[ey]|last candidate failed/);
});

test('the prompt names the marked files, and what to do with an archived candidate', async () => {
  const other = { ...example().rival, summary: 'A tighter grid.' };

  expect(await promptWith()).toContain('`EVOLVE-BLOCK-END`, in ["pack.py"]');
  expect(await promptWith()).not.toContain('local optimum');
  expect(await promptWith({ ...other, kind: 'develop' })).toMatch(
    /not the champion.*scores 1\.49[\s\S]*A tighter grid/,
  );
  expect(await promptWith({ ...other, kind: 'combine' })).toMatch(
    /combine it[\s\S]*\+ +side = 1 \//,
  );
});
