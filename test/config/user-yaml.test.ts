import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { resolveConfig } from '../../config/settings.js';
import { readRunJson } from '../../config/user-file.js';
import { checkYaml, frontMatter, readYamlFile } from '../../config/user-yaml.js';
import { Fleet } from '../../schemas/optimize/fleet.js';
import { Problem } from '../../schemas/optimize/problem.js';
import { scratch } from '../support/scratch.js';

const PLAIN = `name: '1.10'
entrypoints: { correctness: a, benchmark: b }
score: { direction: maximize, repeats: 3 }
correctness: { seeds: [1, 2], tolerance: 0.00001 }
`;
const LOOSE = `

Name: 1.10
description:
EntryPoints: { Correctness: a, BENCHMARK: b }
score: { Direction: Maximize, repeats: "3" }
correctness: { Seeds: ["1", 2], tolerance: '1e-5' }
`;

function problemsOf(text: string, schema: typeof Problem | typeof Fleet = Problem): string[] {
  const checked = checkYaml(text, schema);
  return checked.valid ? [] : checked.problems.map(({ line, message }) => `${line}: ${message}`);
}

test('a file gives the same result however it was saved and typed', async () => {
  const path = join(scratch(), 'problem.yaml');
  await writeFile(path, PLAIN);
  const plain = await readYamlFile(path, Problem);
  expect(plain.value).toMatchObject({ name: '1.10', timeout_seconds: 60 });

  const windows = `\uFEFF${LOOSE.replaceAll('\n', '\r\n')}`;
  const wide = Buffer.from(windows, 'utf16le');
  for (const bytes of [LOOSE, windows, wide, Buffer.from(wide).swap16()]) {
    await writeFile(path, bytes);
    const { value, lineOf } = await readYamlFile(path, Problem);
    expect(value).toEqual(plain.value);
    expect(lineOf(['correctness', 'seeds', 1])).toBe(7);
  }
});

test('all faults are named at once, each with its line', () => {
  const fleet = `run_name: x
problem: p
coders:
  - { id: 1, model: m }
  - adapter: json_stream
    sandbox: docker
policies:
  max_iteration: 3
`;
  expect(problemsOf(fleet, Fleet)).toEqual([
    '5: coders.1.model is missing',
    expect.stringMatching(/^5: .*adapter must be one of .*does not offer getchi's json_stream/),
    expect.stringMatching(/^6: coders.1.sandbox is not a known key: cih does not offer/),
    '8: policies.max_iteration is not a known key (the nearest is max_iterations)',
  ]);
  expect(problemsOf(`${PLAIN}NAME: y\n`)).toEqual(['5: the key NAME is given twice']);
  expect(problemsOf('a: 1\nb: {python} x\n')).toEqual([expect.stringMatching(/^2: not valid/)]);
  expect(() => resolveConfig({ mode: 'fixed-N', Mode: 'fixed-N' })).toThrow('repeats the key mode');
});

test.each([
  ['```yaml\nname: a\n```\n', /^1: .*remove the ``` lines/],
  ['name: a\ncandidate:\u00a0a.py\nb: 1\n', /^2: .*no-break space/],
  ['score:\n\trepeats: 3\n', /^2: .*indent with spaces$/],
  ['name: sort: fast\n', /^1: .*": " in quotes$/],
])('a syntax error says what to change (%#)', (text, problem) => {
  expect(problemsOf(text)).toEqual([expect.stringMatching(problem)]);
});

test('input past a limit is refused', async () => {
  const levels = Array.from(
    { length: 9 },
    (_, n) => `a${n + 1}: &a${n + 1} [${`*a${n},`.repeat(9)}]`,
  );
  expect(problemsOf(['a0: &a0 [x]', ...levels].join('\n'))[0]).toContain('aliases expand');
  expect(problemsOf('a: &a [*a]')[0]).toMatch(/nested more than 64|aliases/);
  expect(problemsOf(`a: ${'['.repeat(9000)}${']'.repeat(9000)}`)[0]).toContain('nested more than');
  expect(problemsOf('#'.repeat(300_000))[0]).toContain('over 256 KiB');

  const path = join(scratch(), 'run.json');
  await writeFile(path, `{"brief": ${'['.repeat(50_000)}${']'.repeat(50_000)}}`);
  await expect(readRunJson(path)).rejects.toThrow('nested more than 64 levels');
});

test('front matter keeps the line numbers of its file', () => {
  expect(frontMatter('\r\n---\r\na: 1\r\n--- \r\nText\r\n---\r\n')).toEqual({
    yaml: 'a: 1\n',
    firstLine: 3,
    body: 'Text\n---\n',
    bodyLine: 5,
  });
  expect(frontMatter('Text\n---\na: 1\n---\n')).toBeNull();
  expect(frontMatter('---\na: 1\n')).toBeNull();
  expect(checkYaml(`${PLAIN}x: 1`, Problem, { firstLine: 3 })).toMatchObject({
    problems: [{ line: 7 }],
  });
});
