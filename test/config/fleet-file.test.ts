import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readFleet } from '../../config/optimize/fleet-file.js';
import { commandFrom } from '../../rules/optimize/entrypoints.js';
import { packageFile } from '../../system/paths.js';
import { scratch, writeFiles } from '../support/scratch.js';

const FLEET = `run_name: x
problem: p/problem.yaml
coders:
  - { id: a, model: none, adapter: scripted, script: a.json }
`;
const PROBLEM = `name: p
candidate: ./a.py
entrypoints:
  correctness: check {seed}
  benchmark: awk '{print}'
correctness: { seeds: [1] }
`;

async function read(files: Record<string, string> = {}) {
  const folder = scratch();
  writeFiles(folder, {
    'fleet.yaml': FLEET,
    'p/problem.yaml': PROBLEM,
    'p/a.py': '',
    'a.json': '["x"]',
    ...files,
  });
  const said = await readFleet(join(folder, 'fleet.yaml')).then(
    JSON.stringify,
    (error) => error.message,
  );
  return said.replaceAll(folder, '') as string;
}

test('paths are found beside the fleet file, and made whole', async () => {
  expect(JSON.parse(await read())).toMatchObject({
    fleet: { problem: '/p', coders: [{ script: '/a.json' }], policies: { max_iterations: 20 } },
    problem: { candidate: 'a.py' },
    problemDir: '/p',
  });
  const demo = await readFleet(packageFile('examples/optimize/prefix-sum/fleet.yaml'));
  expect(demo.problem.name).toBe('prefix-sum');
});

const coder = (fields: string) => ({ 'fleet.yaml': `${FLEET}  - { model: m, ${fields} }\n` });

test.each([
  ['python3 -u mine.py {prompt_file}', 'python3 -u /mine.py {prompt_file}'],
  ['A=1 ./agent mine.py', 'A=1 /p/agent mine.py'],
  ['agent mine.py', 'agent mine.py'],
  ['python3 a.py', 'python3 a.py'],
  ['echo {{}} {prompt_file}', 'echo {} {prompt_file}'],
])("a coder's %s runs as %s", async (typed, run) => {
  const fleet = coder(`adapter: cli_subprocess, command: "${typed}"`);
  const said = await read({ ...fleet, 'mine.py': '', 'p/agent': '' });
  expect(JSON.parse(said).fleet.coders[1].command).toBe(run);
});

const problem = (from: string, to: string) => ({ 'p/problem.yaml': PROBLEM.replace(from, to) });

test.each([
  [coder('id: A'), '/fleet.yaml:5: coders.1.id A is taken'],
  [coder('id: ../b'), '/fleet.yaml:5: coders.1.id must be'],
  [coder('adapter: cli_subprocess'), '/fleet.yaml:5: coders.1.command is missing'],
  [coder('adapter: scripted, script: b.json'), '/fleet.yaml:5: coders.1.script is no file'],
  [{ 'fleet.yaml': FLEET.replace('p/', 'q/') }, '/fleet.yaml:2: problem names no folder'],
  [{ 'a.json': '{}' }, '/fleet.yaml:4: coders.0.script cannot be played: /a.json must hold'],
  [{ 'a.json': '[{"../a.py": ""}]' }, 'source 1 of /a.json writes ../a.py'],
  [{ 'a.json': '[{"b.py": ""}]' }, 'writes no file of the candidate'],
  [problem('./a.py', 'b.py'), '/p/problem.yaml:2: candidate b.py is not in /p'],
  [problem('./a.py', '../a.json'), '/p/problem.yaml:2: candidate ../a.json must be a relative'],
  [problem('{seed}', '{sed}'), '/p/problem.yaml:4: entrypoints.correctness has no placeholder'],
  [problem('benchmark', 'run'), '/p/problem.yaml:4: entrypoints.correctness belongs to the other'],
  [problem('[1]', '[]'), '/p/problem.yaml:6: correctness.seeds must NOT have fewer than 1'],
  [
    problem('name: p', 'name: p\nauto_submit: true'),
    ':2: auto_submit is not a known key: cih does',
  ],
])('a fault has its file, line and cause: %j', async (files, words) => {
  expect(await read(files)).toContain(words);
});

test('what fills a placeholder stays one word, and other braces are left to the shell', () => {
  const values = { candidate: ['a b.c', "it's.c"], seed: ['3'] };

  expect(commandFrom(`cc {candidate} \${seed} {x} {{seed}}`, values)).toBe(
    `cc 'a b.c' 'it'\\''s.c' \${seed} {x} {seed}`,
  );
});
