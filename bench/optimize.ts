// cih optimize beside getchi, on the same candidates: npx tsx bench/optimize.ts PATH/TO/chi
import { execFileSync } from 'node:child_process';
import { copyFileSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import { packageFile } from '../system/paths.js';
import { median, seconds } from './timing.js';

const TIMED_RUNS = 3;
const EQUAL_RUNS = 10;

const BASELINE = `def distinct(items):
    seen = []
    for item in items:
        if item not in seen:
            seen.append(item)
    return seen
`;
const COMMENT_ONLY = `# The same.\n${BASELINE}`;
const WRONG = 'def distinct(items):\n    return list(set(items))\n';
const FASTER = 'def distinct(items):\n    return list(dict.fromkeys(items))\n';

const PROBLEM = {
  name: 'distinct',
  candidate: 'candidate.py',
  entrypoints: {
    correctness: '{python} judge.py check {candidate} {seed}',
    benchmark: '{python} judge.py time {candidate}',
  },
  correctness: { seeds: [2, 3, 5] },
};

if (!process.argv[2]) {
  throw new Error('give the path of chi: python3 -m venv V && V/bin/pip install getchi');
}
const chi = resolve(process.argv[2]);

const TOOLS: Record<string, (fleet: string, state: string) => string[]> = {
  cih: (fleet, state) => [
    ...[process.execPath, packageFile('dist', 'cli', 'main.js')],
    ...['optimize', fleet, '--state-dir', state, '--json'],
  ],
  getchi: (fleet, state) => [chi, 'run', fleet, '--runs-root', state],
};

/** One whole command. `crowned` says that the champion is not the baseline. */
async function run(tool: string, sources: string[]): Promise<{ took: number; crowned: boolean }> {
  const problem = mkdtempSync(join(tmpdir(), 'cih-bench-'));
  const folder = mkdtempSync(join(tmpdir(), 'cih-bench-'));
  const [fleet, script] = [join(folder, 'fleet.yaml'), join(folder, 'script.json')];
  const coders = [{ id: 'a', model: 'none', adapter: 'scripted', script }];
  const policies = { max_iterations: sources.length };

  copyFileSync(packageFile('bench', 'optimize', 'judge.py'), join(problem, 'judge.py'));
  writeFileSync(join(problem, 'candidate.py'), BASELINE);
  writeFileSync(join(problem, 'problem.yaml'), JSON.stringify(PROBLEM));
  writeFileSync(script, JSON.stringify(sources));
  writeFileSync(fleet, JSON.stringify({ run_name: 'bench', problem, coders, policies }));

  // Both get the same Python, and getchi's model library fetches no price list.
  const PATH = [dirname(chi), process.env.PATH].join(delimiter);
  const env = { ...process.env, PATH, LITELLM_LOCAL_MODEL_COST_MAP: 'True' };
  const [program = '', ...args] = TOOLS[tool]?.(fleet, join(folder, 'state')) ?? [];
  try {
    let printed = '';
    const took = await seconds(async () => {
      printed = execFileSync(program, args, { cwd: folder, env, encoding: 'utf8', stdio: 'pipe' });
    });
    const { baseline_score, champion_score } = JSON.parse(printed);
    return { took, crowned: champion_score !== baseline_score };
  } finally {
    for (const each of [problem, folder]) rmSync(each, { recursive: true, force: true });
  }
}

const results = Object.keys(TOOLS).map((tool) => ({ tool, times: [] as number[], luck: 0 }));
for (let round = 0; round < TIMED_RUNS; round++) {
  for (const { tool, times } of results) {
    const { took, crowned } = await run(tool, [COMMENT_ONLY, WRONG, FASTER]);
    if (!crowned) throw new Error(`${tool} did not crown the faster candidate`);
    times.push(took);
  }
}
for (let round = 0; round < EQUAL_RUNS; round++) {
  for (const result of results)
    result.luck += Number((await run(result.tool, [COMMENT_ONLY])).crowned);
}

console.log('| tool | three candidates | comment-only changes crowned |\n|---|---|---|');
for (const { tool, times, luck } of results) {
  console.log(`| ${tool} | ${median(times).toFixed(1)} s | ${luck} of ${EQUAL_RUNS} |`);
}
