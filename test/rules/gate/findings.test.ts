import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { newOutput, toTheEnd } from '../../../rules/gate/findings.js';

const EDITED = [{ path: 'src/a.py', status: 'modified' as const }];

test.each([
  ['flake8', 'src/a.py:3:1: F401 os', 'src/a.py:9:1: F821 x'],
  ['a file that the change did not touch', 'src/a.py:3: error: old', 'src/b.py:4: error: new'],
  ['ruff', 'F401 os\n --> src/a.py:1:8', 'F401 re\n --> src/a.py:2:8'],
  ['tsc', "a.ts(1,5): error TS2304: 'x'", "a.ts(2,5): error TS2322: 'x'"],
  ['eslint', 'a.js\n   9:1  error  no-undef', '  12:1  error  no-var'],
])('a new finding is told from old ones that have moved: %s', (_, old, added) => {
  const moved = old.replace(/([:( ])\d(?=[:,])/, '$140');

  expect(newOutput(`${old}\nFound 1 in 0.2s`, `${moved}\nFound 1 in 10.3s`, EDITED)).toEqual({
    findings: [],
    mentions: [],
  });
  expect(newOutput(old, `${moved}\n${added}`, EDITED).findings.join('\n')).toContain(added);
});

test('old findings stay old when their file is renamed', () => {
  const renamed = [
    { path: 'src/a.py', status: 'deleted' as const },
    { path: 'lib/b.py', status: 'added' as const },
  ];

  expect(newOutput('./src/a.py:3: E1', './lib/b.py:3: E1', renamed).findings).toEqual([]);
});

test('a finding that takes the place of another is new, though its place is on a line of its own', () => {
  const ruff = (name: string) => `F401 ${name} is unused\n --> src/a.py:1:8`;

  expect(newOutput(ruff('os'), ruff('sys'), EDITED).findings).toEqual([ruff('sys')]);
});

test('old findings stay old when their code is split off into a new file', () => {
  const split = [...EDITED, { path: 'src/b.py' }];

  expect(newOutput('src/a.py:90: E1', 'src/b.py:3: E1', split).findings).toEqual([]);
});

test('a new line that only names a changed file is a mention', () => {
  expect(
    newOutput('would reformat z.py', 'would reformat src/a.py\nchecked data.py', EDITED),
  ).toEqual({
    findings: [],
    mentions: ['would reformat src/a.py'],
  });
});

function sh(command: string) {
  const { status, stdout } = spawnSync('sh', ['-c', toTheEnd(command)], { encoding: 'utf8' });
  return { status, stdout };
}

test('a step after one that fails already is run, and may not newly fail', () => {
  const check = (value: number) => sh(`X=${value} && sh -c 'exit 3' && test $X = 1`);

  expect([check(1).status, check(2).status, sh('true && true').status]).toEqual([3, 3, 0]);
  expect(newOutput(check(1).stdout, check(1).stdout, []).findings).toEqual([]);
  expect(newOutput(check(1).stdout, check(2).stdout, []).findings).toContain(
    'cih: this step failed: test $X = 1',
  );
});

test.each([
  'a && b || c',
  'echo "a && b"',
  '(cd a && b)',
  'a && b # c',
  'echo `a && b`',
  'a &&\nb',
])('the command %j is run as it is', (command) => expect(toTheEnd(command)).toBe(command));
