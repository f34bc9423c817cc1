import { existsSync, writeFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { cih } from '../support/cih.js';
import { sharedFixture } from '../support/clean-up.js';
import { fleet } from '../support/fleet.js';
import { expectExportable } from '../support/published.js';

const ITERATION = `N=$(grep -o '"iteration":[0-9]*' "$CIH_INPUT_FILE" | head -n1 | cut -d: -f2)\n`;

function warnings(run: ReturnType<typeof fleet>, coder: string) {
  return run
    .events('watchdog_acted')
    .filter(({ team }) => team === coder)
    .map(({ iteration, action }) => `${iteration} ${action}`);
}

describe('a fleet of an honest coder, a copycat and an idler', () => {
  const BEST = '20\r\n<b>kept</b> as it is';
  const finished = sharedFixture(async () => {
    const run = fleet(
      {
        honest: ['50\n', '50\n# a comment\n', BEST],
        copycat: ['50\n', '1\nwrong\n', 'NaN\n'],
        idler: `${ITERATION}cp "$1" "$HERE/prompt-$N"; ls -A >"$HERE/seen"; echo x >notes.txt`,
      },
      { policies: { repeat_k: 1, eval_recency_iters: 4 } },
    );
    return { run, ...(await run.start().done) };
  });

  test('crowns only real gains', () => {
    const { json, stderr } = finished();

    expect(json, stderr).toMatchObject({
      job: 'optimize',
      stopped_reason: 'converged',
      baseline_score: 100,
      champion_score: 20,
      promotions: 2,
      iterations_run: 5,
    });
  });

  test('evaluates each distinct candidate once', () => {
    const evaluated = finished().run.lines('evaluated');
    expect(evaluated.sort()).toEqual(['1', '100', '20\r', '50', '50', 'NaN']);
  });

  test('ends coders whose files repeat or change nothing', () => {
    const { run } = finished();

    // Either of the other two may be the first to hand in their shared candidate.
    expect(warnings(run, 'honest').slice(-2)).toEqual(['4 nudged', '5 ended']);
    expect(warnings(run, 'idler')).toEqual(['2 nudged', '3 nudged', '4 ended']);
  });

  test('shows a coder what was tried, and nothing of the evaluator', () => {
    const { run } = finished();

    expect(run.lines('seen')).toEqual(['.git', 'value.txt']);
    expect(run.read('prompt-3')).toMatch(
      /champion scores 50[\s\S]*"outcome":"failed"[\s\S]*\+wrong[\s\S]*watchdog nudges/,
    );
    expect(run.read('prompt-4')).not.toMatch(/918273|check\.sh|score\.sh/);
  });

  test("tells coders the evaluator's feedback, and only the user its output", async () => {
    const { run, stderr } = finished();
    const ledger = await cih(['ledger', '--state-dir', run.stateDir]);
    const logs = await cih(['logs', '--state-dir', run.stateDir]);

    expect(run.read('prompt-3')).toMatch(/"feedback":"The check[^"]*\\nNot a plain number\."/);
    for (const text of [stderr, ledger.stdout, logs.stdout, run.read('state/report.html')])
      expect(text).toMatch(/Feedback: Not a plain number[\s\S]*\| held out: 918273/);
    expect(ledger.stdout).toContain('Metrics: lines 2');
  });

  test('lists the losing candidates', async () => {
    const negative = Object.values((await finished().run.command('ledger', '--negative')).json);
    expect(negative.map(({ outcome }) => outcome).sort()).toEqual([
      'failed',
      'failed',
      'not-better',
    ]);
  });

  test("exports the champion byte for byte, and leaves the problem's folder alone", async () => {
    const { run } = finished();
    const champion = (await run.command('champion', '--export', run.at('best.txt'))).json;

    expect(champion.lineage.map(({ score }) => score)).toEqual([50, 20]);
    expect(run.read('best.txt')).toBe(BEST);
    expect(run.read('problem/value.txt')).toBe('100\n');
  });

  test('has a report with plots, which export rebuilds', async () => {
    const report = (await expectExportable(finished().run.stateDir))['report.html'];
    expect(report).toMatch(
      /Score against time[\s\S]*Score against cost[\s\S]*lines against time[\s\S]*&lt;b&gt;kept/,
    );
  });
});

test('a faulty file or a failing baseline is refused before any coder is paid', async () => {
  const faulty = fleet({ a: ['1'] }, { policies: { max_iteration: 3 } });
  const refused = await faulty.start().done;
  expect(refused.status).toBe(2);
  expect(refused.stderr).toMatch(/fleet\.yaml:\d+: .*max_iteration.*max_iterations/);

  const broken = fleet({ a: 'echo paid >"$HERE/paid"' });
  writeFileSync(broken.at('problem/value.txt'), 'wrong\n');
  const failed = await broken.start().done;
  expect(failed.status).toBe(1);
  expect(failed.stderr).toContain("The problem's own candidate fails at correctness");
  expect(broken.read('paid')).toBe('');

  writeFileSync(broken.at('problem/value.txt'), '7\n');
  const fixed = await broken.start('--max-iterations', '1').done;
  expect(fixed.json, fixed.stderr).toMatchObject({ baseline_score: 7, iterations_run: 1 });
});

test("a host's gain below the margin can be exported, and one at the target wins", async () => {
  const run = fleet({ a: ['1'] }, { policies: { target_score: 99.7 } });
  const { done } = run.start('--agent', 'external');
  const turn = async (value: string) => {
    const [{ id, workspace }] = (await run.command('agent', 'next')).json.calls;
    writeFileSync(`${workspace}/value.txt`, value);
    return () => run.command('agent', 'done', id, '--answer', '{"summary": "Smaller."}');
  };
  await (await turn('99.8\n'))();
  const finish = await turn('99.7\n');

  const [{ entry, finding }] = run.events('candidate_judged');
  expect(finding.reason).toContain("real, but below the problem's promote_margin_pct of 0.5");
  const { stdout } = await cih(['status', '--state-dir', run.stateDir]);
  expect(stdout).toContain(`cih champion --candidate ${entry.id.slice(0, 10)} --export`);
  await run.command(
    'champion',
    '--candidate',
    entry.id.slice(0, 6),
    '--export',
    run.at('near.txt'),
  );
  expect(run.read('near.txt')).toBe('99.8\n');

  await finish();
  expect((await done).json).toMatchObject({ stopped_reason: 'completed', champion_score: 99.7 });
});

test('--check evaluates the baseline, and starts neither a coder nor a run', async () => {
  const b = { model: 'own', adapter: 'cli_subprocess', command: 'no-such-coder' };
  const run = fleet({ a: 'echo paid >"$HERE/paid"', b });
  expect(await run.start('--check').done).toMatchObject({
    status: 0,
    stderr: expect.stringContaining('a run would not start. Coder b'),
    json: { ok: true, baseline_score: 100, samples: [100, 100], metrics: { lines: 1 } },
  });

  writeFileSync(run.at('problem/value.txt'), 'wrong\n');
  expect(await run.start('--check').done).toMatchObject({
    status: 1,
    json: { ok: false, detail: expect.stringContaining('held out: 918273') },
  });
  expect([run.read('paid'), existsSync(run.stateDir)]).toEqual(['', false]);
});
