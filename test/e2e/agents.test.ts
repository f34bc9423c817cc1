import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { api, claude, codex, gemini, type MockedAgent, onlyVariables } from '../support/agents.js';
import { cih } from '../support/cih.js';
import { type ModelRequest, startModelApi, turns } from '../support/model-api.js';
import { git, newRepo } from '../support/repo.js';
import { scratch } from '../support/scratch.js';

const scores = { value: 0.9, confidence: 0.9, effort: 0.1, risk: 0.1 };
const audit = {
  opportunities: [{ title: 'Fix double', scope: 'maths.py', rationale: 'It squares.', ...scores }],
  charters: [
    {
      id: 'double',
      goal: 'double(3) must be 6',
      opportunity_index: 0,
      impact_manifest: { intended_files: ['maths.py', 'test_maths.py'] },
    },
  ],
};
const fix = String.raw`printf 'def double(n):\n    return n * 2\n' > maths.py`;
const addWitness = String.raw`printf '\ndef test_three():\n    assert double(3) == 6\n' >> test_maths.py`;

function modelFor({ answers, runs }: MockedAgent) {
  const scripts = Object.entries({
    '# Audit this repository': turns(api.answers(audit)),
    '# Plan one change': turns(answers({ tasks: [{ title: 'Multiply by two' }] })),
    '# Review a plan': turns(answers({ approved: true, feedback: '' })),
    '# Make one change': turns(runs(`${fix}; ${addWitness}`), answers({ summary: 'It doubles.' })),
    '# Review a change': turns(answers({ approved: true, reasons: [], accepted_flags: [] })),
  });
  return (request: ModelRequest) => {
    const [, script] = scripts.find(([title]) => request.prompt.includes(title)) ?? [];
    return script?.(request) ?? { text: 'No role is scripted for this prompt.' };
  };
}

for (const agent of [claude, codex, gemini, api]) {
  const { agent: name, model } = agent.settings;

  it.runIf(await agent.install())(
    `lands a change with a team of ${name}, and another auditor`,
    async () => {
      // One outage is enough to show that the run waits it out.
      const outage =
        agent === claude ? [{ status: 529, type: 'overloaded_error', message: 'Overloaded' }] : [];
      const play = modelFor(agent);
      const mock = await startModelApi(
        (request) => (request.model !== 'auditor' && outage.pop()) || play(request),
      );
      onTestFinished(mock.close);
      const repo = newRepo({
        'maths.py': 'def double(n):\n    return n * n\n',
        'test_maths.py': 'from maths import double\n\ndef test_two():\n    assert double(2) == 4\n',
      });

      const run = await cih(
        [
          ...['run', '--target-repo', repo, '--state-dir', join(scratch(), 'state'), '--json'],
          ...['--mode', 'fixed-N', '--iterations', '1'],
          ...['--agent', name, ...(model ? ['--model', model] : [])],
          ...['--role-agent', 'high-planner=api:compatible/auditor'],
        ],
        {
          env: onlyVariables({
            ...agent.environment(mock.url),
            OPENAI_COMPATIBLE_BASE_URL: mock.url,
          }),
        },
      );

      expect(run.json, run.stderr).toMatchObject({ stopped_reason: 'completed', merged: 1 });
      expect(run.json.spend_usd).toBeGreaterThan(0);
      expect(run.stderr).toMatch(/Agent for planner, .* (pays|is paid) for each call/);
      expect(run.stderr).toContain('auditor has no known price');
      expect(git(repo, 'show', `${run.json.branch}:maths.py`)).toContain('n * 2');
      expect(mock.requests.at(-1)?.prompt).toMatch(/test_three[\s\S]*\+ {4}return n \* 2/);
    },
  );
}
