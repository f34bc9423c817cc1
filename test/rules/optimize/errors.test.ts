import { expect, test } from 'vitest';
import { describePlace, errorIn } from '../../../rules/optimize/errors.js';
import { combineRemarks, remarksIn } from '../../../rules/optimize/remarks.js';

const SOURCES = ['a.py', 'a.js', 'a.sh', 'src/a.c', 'src/a.rs'].map((path) => ({
  path,
  text: 'class Stuck(ValueError):\n',
}));
const frame = (path: string, line: number) => `  File "${path}", line ${line}, in f\n    code\n`;

test.each([
  [
    `${frame('check.py', 9)}${frame('a.py', 4)}${frame('./a.py', 2)}${frame('/lib/x.py', 7)}numpy.linalg.LinAlgError: 5`,
    'LinAlgError',
    'a.py:2',
  ],
  [
    `${frame('a.py', 4)}KeyError: 5\n\n${frame('check.py', 9)}RuntimeError: it failed`,
    'KeyError',
    'a.py:4',
  ],
  [`${frame('a.py', 4)}a.Stuck: 5`, 'Stuck', 'a.py:4'],
  [`${frame('a.py', 4)}Seed4321Error: 5`, undefined, 'a.py:4'],
  [
    `a.py:12: RuntimeWarning: overflow\n${frame('check.py', 9)}AssertionError`,
    undefined,
    undefined,
  ],
  ['TypeError: x\n    at f (a.js:3:9)\n    at g (a.js:8:1)', 'TypeError', 'a.js:3'],
  ['a.sh: 6: nope: not found', undefined, 'a.sh:6'],
  ['./a.sh: line 6: nope: command not found', undefined, 'a.sh:6'],
  ["program: src/a.c:12: main: Assertion `n' failed.", undefined, 'src/a.c:12'],
  ["thread 'main' panicked at src/a.rs:5:2:", undefined, 'src/a.rs:5'],
  ['other/a.js:3', undefined, undefined],
])('finds the type and the innermost own line in %j', (output, type, where) => {
  const error = errorIn(output, SOURCES);
  expect([error.type, error.place && `${error.place.path}:${error.place.line}`]).toEqual([
    type,
    where,
  ]);
});

test('only a line of code is a place, and padding adds no places', () => {
  const short = [{ path: 'a.py', text: '# note\r\n\r\nx = 1\r\n' }];
  const places = [1, 2, 3, 4321].map((line) => describePlace({ path: 'a.py', line }, short, 64));
  expect(places).toEqual([null, null, 'at line 3 of a.py', null]);

  const long = [{ path: 'a.py', text: 'pass\n'.repeat(640) }];
  const all = Array.from({ length: 640 }, (_, at) =>
    describePlace({ path: 'a.py', line: at + 1 }, long, 64),
  );
  expect(new Set(all).size).toBe(64);
  expect(all[14]).toBe('in lines 11 to 20 of a.py');
});

test('a last line gives finite metrics, and feedback without the seeds', () => {
  const line = '{"metrics": {"a": 1, "b": "2", "c": 1e999}, "feedback": "7 of 4321, by 0.4321"}';
  expect(remarksIn(`log\r\n${line}\r\n`, [7, 4321])).toEqual({
    metrics: { a: 1 },
    feedback: '7 of [seed], by 0.4321',
  });
  for (const output of [`${line}\nbye`, '{"metrics": [1], "feedback": 5}', 'null', '3', ''])
    expect(remarksIn(output, [])).toEqual({});
});

test("several runs give each metric's median, and each feedback once", () => {
  const runs = [1, 9, 2].map((a) => ({ metrics: { a }, feedback: a > 5 ? 'high' : 'low' }));
  expect(combineRemarks(runs)).toEqual({ metrics: { a: 2 }, feedback: 'low\nhigh' });
});
