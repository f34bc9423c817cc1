import { execFileSync, spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { instrument } from '../../../../../activities/gate/probes/instrument.js';
import { mutantsOf } from '../../../../../activities/gate/probes/mutants.js';
import { probing } from '../../../../../activities/gate/syntax/javascript/probing.js';
import { parse } from '../../../../../activities/gate/syntax/parse.js';
import { packageFile } from '../../../../../system/paths.js';
import { scratch } from '../../../../support/scratch.js';

async function probed(name: string, source: string, watch: 'assertions' | null = null) {
  const folder = scratch();
  const file = await parse(name, source);
  if (!file || file.errors[0]) throw new Error(`${name} does not parse`);
  const instrumented = instrument(file, probing, watch, join(folder, 'log'));
  writeFileSync(join(folder, name), instrumented.text);
  return { ...instrumented, path: join(folder, name), log: join(folder, 'log') };
}

function run({ path, log }: { path: string; log: string }) {
  const output = execFileSync(process.execPath, [path], {
    // Probes report even where the environment has been cleared.
    env: {},
    encoding: 'utf8',
  });
  const hits = readFileSync(log, 'utf8').split('\n').slice(0, -1);
  return { output, hits: hits.map((line) => line.split('\t')) };
}

const PROGRAM = `#!/usr/bin/env node
'use strict'
const sign = (n) => n < 0 ? 'minus' : 'plus'
function name(n) {
  'use strict'
  switch (n) {
    case 0:
    case 1: return 'few'
    default:
      throw new Error('many')
  }
}
const said = [] // no semicolon
outer: for (const n of [1, 2])
  if (n === 1) said.push(name(n), sign(n)) // nor here
  else if (n > 5)
    said.push('never')
  else continue outer
try { name(0) }
catch { said.push('never') }
;[new Function('return ' + sign)()(-1)].forEach((one) => said.push(one))
const unused = () => 1
console.log(said.join(), (function () { return this })(), /:(\\d+):/.exec(new Error().stack)[1]) // end`;

test.each(['a.cjs', 'a.mjs'])('%s does what it did, and reports what ran', async (name) => {
  const file = await probed(name, PROGRAM);
  const { output, hits } = run(file);
  const missed = (all: { id: string | null; line: number }[]) =>
    all.filter(({ id }) => id && !hits.some(([hit]) => hit === id)).map(({ line }) => line);

  expect(output).toBe('few,plus,minus undefined 23\n');
  expect(hits[0]).toEqual([file.loadingId, '']);
  expect([missed(file.statements), missed(file.parts)]).toEqual([
    [9, 10, 17, 20, 22],
    [3, 20],
  ]);
});

test('each caller is reported once, and past a cap only the first of each file, though fs is mocked', async () => {
  const source = `function hot() { return 1 }
let caller = '';
process[Symbol.for('cih.caller')] = () => caller;
require('fs').writeSync = process.env = null;
for (const file of ['a', 'b']) for (let test = 0; test < 100; test++) {
  caller = JSON.stringify([file, 'test ' + test]);
  hot(), hot();
}`;
  const file = await probed('a.cjs', source);
  const callers = run(file).hits.flatMap(([id, caller]) =>
    id === file.statements[0]?.id ? caller : [],
  );
  expect([callers.length, callers.at(-1)]).toEqual([52, '["b","test 0"]']);
});

test('only assertions that are meant to run are watched', async () => {
  const source =
    "it('a', () => {\nf();\nexpect(f()).toBe(1);\nassert.fail();\nexpect(true).toBe(false);\n});";
  expect((await probed('a.js', source, 'assertions')).parts.map(({ line }) => line)).toEqual([3]);
});

test('a `catch` must be entered, but need not pass on its error', async () => {
  const source =
    'try { f() } catch (e) {\nif (e.code) throw e;\nif (e.cause)\nthrow e.cause;\nthrow e;\n}';
  const { statements, parts } = await probed('a.js', source);
  expect(statements.filter(({ id }) => id).map(({ line }) => line)).toEqual([1, 2, 3, 4]);
  expect(parts.map(({ line }) => line)).toEqual([1, 1]);
});

test.each([
  ['Math.floor(a)', ['(a)']],
  ['Math.max(a, b)', []],
  ['a.filter(b)', ['a']],
  ['path.normalize(a)', ['(a)']],
])('a mutant skips the call %s with a value of its kind', async (code, texts) => {
  const file = await parse('a.js', `import path from 'path';\nconst f = (a, b) => ${code};`);
  expect(file && mutantsOf(file).map(({ edit }) => edit.text)).toEqual(texts);
});

const TYPED = `type Shape = { kind: 'a'; size?: number } | { kind: 'b' } | { kind: 'c' };
export function area(shape: Shape): number;
export function area(shape: Shape | null, exact?: boolean): number {
  if (exact && (shape !== null && shape.kind === 'a')) return shape.size ?? 0;
  if (!shape || !(shape.kind === 'a' || shape.kind === 'b')) return 0;
  switch (shape.kind) {
    case 'a':
    case 'b':
      return 1;
  }
}
export const sizes: number[] = [1, undefined].filter((one) => one !== undefined);
export const kind: 'a' | 'b' = sizes.length > 0 ? 'a' : 'b';
export const curried: (a: number) => (b: number) => number = (a) => (b) => a + b;
export const last = (all?: number[]) => (kind && all?.some(Boolean) ? all.pop() : 0);
export function reach(reached: Set<string>, next: (name: string | null) => string[], from: string | null) {
  for (const name of reached) {
    const used = new Set(next(from));
    for (const other of next(name)) if (other !== name && used.has(other)) reached.add(other);
  }
}
export enum Side { Left, Right = 2 }
export class Box extends Error {
  constructor(readonly size: number) {
    super();
  }
}`;
const DOCUMENTED =
  "export const a = 1;\n/** @type {'b'[]} */\nexport const b = [];\n/** @param {number} c */\nexport const f = (c) => c || b[0];";

test('a strict type check still passes', async () => {
  const files = [
    await probed('a.ts', TYPED),
    await probed('b.js', DOCUMENTED),
    await probed('c.d.ts', 'export const a: 1;'),
  ];
  const flags =
    '--strict --checkJs --noEmit --lib es2015 --noUnusedLocals --noFallthroughCasesInSwitch --allowUnreachableCode false';
  const paths = files.map(({ path }) => path);
  const { status, stdout } = spawnSync(
    packageFile('node_modules', '.bin', 'tsc'),
    [...flags.split(' '), ...paths],
    {
      cwd: dirname(paths[0] ?? ''),
      encoding: 'utf8',
    },
  );
  expect({ status, stdout }).toEqual({ status: 0, stdout: '' });
});

test('a probe in a hot loop seldom asks for its caller, and still names the next test', async () => {
  const source = `let [caller, asked] = ['first', 0]
process[Symbol.for('cih.caller')] = () => (asked++, caller)
function hot() {
  return 1
}
for (let n = 0; n < 100000; n++) hot()
setImmediate(() => { caller = 'second'; hot(); console.log(asked) })`;
  const file = await probed('a.cjs', source);
  const { output, hits } = run(file);
  const { id } = file.statements.find(({ line }) => line === 4) ?? {};

  expect(hits.filter(([hit]) => hit === id).map(([, caller]) => caller)).toEqual([
    'first',
    'second',
  ]);
  expect(Number(output)).toBeLessThan(5000);
});
