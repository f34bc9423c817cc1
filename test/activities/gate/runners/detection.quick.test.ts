import { expect, test } from 'vitest';
import { RUNNERS } from '../../../../activities/gate/runners/index.js';
import { findCall, withoutOverriddenFlags } from '../../../../activities/gate/runners/js/script.js';
import type { SuiteSettings } from '../../../../schemas/suite.js';

async function detected(files: Record<string, string>, test_command: string | null) {
  const view = {
    files: Object.keys(files),
    read: async (path: string) => files[path] ?? null,
    settings: { test_command } as SuiteSettings,
  };
  for (const runner of Object.values(RUNNERS)) if (await runner.detects(view)) return runner.name;
  return null;
}

const scripts = (test: string) => ({ 'package.json': JSON.stringify({ scripts: { test } }) });
const BOTH = '{"devDependencies": {"vitest": "4", "jest": "30"}, "scripts": {"test": "jest"}}';

test.each([
  [{ ...scripts('jest'), 'pytest.ini': '', 'test_a.py': '' }, null, 'pytest'],
  [{ ...scripts('jest'), 'pytest.ini': '', 'test_a.py': '' }, 'npm test', 'jest'],
  [{ 'package.json': BOTH }, null, 'jest'],
  [{ 'package.json': 'not json', 'vitest.config.ts': '' }, null, 'vitest'],
  [scripts('mocha'), null, null],
  [{ 'go.mod': '', 'scripts/release.py': '' }, null, 'go'],
  [{ 'go.mod': '' }, 'make test', 'junit'],
  [{ 'pom.xml': '' }, null, 'junit'],
  [scripts('jest'), 'JEST_JUNIT_OUTPUT_DIR=$CIH_JUNIT_DIR jest', 'junit'],
])('%j with the command %s is run by %s', async (files, command, name) => {
  expect(await detected(files, command)).toBe(name);
});

test.each([
  [null, '', 'A=1 jest --config "a && b.js"'],
  ['npm run build && npm test -- src', 'npm run build && ', 'A=1 jest --config "a && b.js" src'],
  ['B=2 yarn unit', '', 'B=2 A=1 jest --config "a && b.js"'],
  ['node --x node_modules/jest/bin/jest.js', '', 'node --x node_modules/jest/bin/jest.js'],
])('the command %s is followed to the call of the tool', (test_command, before, step) => {
  const manifest = {
    scripts: {
      test: 'eslint . && npm run unit && tsc',
      unit: 'A=1 jest --config "a && b.js"',
      build: 'npm run build',
    },
  };

  expect(findCall('jest', manifest, { test_command })).toEqual({ before, step });
});

test('flags that stop early, pick tests or rewrite snapshots are dropped, and no others', () => {
  expect(
    withoutOverriddenFlags(
      'env -u X vitest watch --bail 1 -u --reporter dot --changed --coverage --dir src',
      'vitest',
    ),
  ).toBe('env -u X vitest --dir src');
});
