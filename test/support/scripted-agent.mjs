// An agent for `--agent-command`. It follows the script that test/support/scripted-run.ts writes.
import { spawnSync } from 'node:child_process';
import {
  appendFileSync,
  existsSync,
  mkdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const folder = process.argv[2];
const log = join(folder, 'calls.jsonl');
const script = JSON.parse(readFileSync(join(folder, 'script.json'), 'utf8'));
const input = JSON.parse(readFileSync(process.env.CIH_INPUT_FILE, 'utf8'));
const prompt = readFileSync(0, 'utf8');
const role = process.env.CIH_ROLE;
const name = input.charter ? `${input.charter.id}/${role}` : role;

// Another agent may be halfway through appending the last line.
const logged = () => readFileSync(log, 'utf8').split('\n').slice(0, -1).map(JSON.parse);
const started = (wanted) => logged().filter((call) => call.name === wanted && !call.ended).length;

const steps = [script[name] ?? script[role] ?? {}].flat();
const step = steps[Math.min(started(name), steps.length - 1)];
const budget = Number(process.env.CIH_BUDGET_USD);
appendFileSync(log, `${JSON.stringify({ name, pid: process.pid, input, prompt, budget })}\n`);

for (const awaited of step.after ?? []) {
  while (!started(awaited) && !existsSync(join(folder, awaited))) await sleep(25);
}
for (const [path, content] of Object.entries(step.files ?? {})) {
  mkdirSync(dirname(path), { recursive: true });
  if (content === null) rmSync(path, { force: true });
  else writeFileSync(path, content);
}
for (const [path, text] of Object.entries(step.prepends ?? {})) {
  writeFileSync(path, text + readFileSync(path, 'utf8'));
}

// The first group of the pattern finds the command in the prompt.
const command = step.runs && new RegExp(step.runs).exec(prompt)?.[1];
const ran = command && spawnSync(command, { shell: true, encoding: 'utf8' });

const defaults = {
  'high-planner': script.audits?.[input.iteration - 1] ?? { opportunities: [], charters: [] },
  planner: { tasks: [{ title: 'Fix it' }] },
  'plan-reviewer': { approved: true, feedback: '' },
  executor: { summary: 'Fixed.' },
  'execution-reviewer': {
    approved: true,
    reasons: [],
    accepted_flags: input.flags?.map((flag) => flag.id),
  },
};
appendFileSync(
  log,
  `${JSON.stringify({ name, ended: true, status: ran?.status, stdout: ran?.stdout })}\n`,
);
console.log(
  step.print ?? JSON.stringify({ cost_usd: script.cost, ...defaults[role], ...step.answer }),
);
process.exitCode = step.exit ?? 0;
