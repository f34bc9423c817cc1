import { expect, test } from 'vitest';
import { RUNNERS } from '../../../../activities/gate/runners/index.js';
import { findCall, joined, splitCall } from '../../../../activities/gate/runners/js/call.js';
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
const root = (test: string) => ({
  'package.json': JSON.stringify({ scripts: { test }, devDependencies: { vitest: '4' } }),
});
const FAN_OUTS = [
  'pnpm --color -r run test',
  'pnpm -r exec vitest',
  'npm test --workspaces',
  'turbo run test',
  'lerna run test',
  'nx run-many -t test',
  'yarn workspaces foreach -A run test',
];
const BOTH = '{"devDependencies": {"vitest": "4", "jest": "30"}, "scripts": {"test": "jest"}}';

test.each([
  [{ ...scripts('jest'), 'pytest.ini': '', 'test_a.py': '' }, null, 'pytest'],
  [{ ...scripts('jest'), 'pytest.ini': '', 'test_a.py': '' }, 'npm test', 'jest'],
  [{ 'package.json': BOTH }, null, 'jest'],
  [{ 'package.json': 'not json', 'vitest.config.ts': '' }, null, 'vitest'],
  [scripts('eslint --env jest . && nyc mocha'), null, 'mocha'],
  [scripts('xo && ava && jest compat'), null, 'ava'],
  [scripts('tsc && node --import tsx --test dist/'), null, 'node'],
  [{ ...scripts('node test.js'), 'test.js': "import 'node:test';" }, null, 'node'],
  [{ ...scripts('tape test.js'), 'test.js': "import 'tape';" }, null, null],
  [scripts('mocha'), 'mocha -R xunit -O output=$CIH_JUNIT_DIR/all.xml', 'junit'],
  [scripts('node --test --test-reporter-destination=$CIH_JUNIT_DIR/a.xml'), 'npm test', 'junit'],
  ...FAN_OUTS.map((test): [Record<string, string>, null, null] => [root(test), null, null]),
  [
    { 'package.json': '{}', '../../package.json': root('turbo test')['package.json'] },
    null,
    'vitest',
  ],
  [{ 'go.mod': '', 'scripts/release.py': '' }, null, 'go'],
  [{ 'go.mod': '' }, 'make test', 'junit'],
  [{ 'Cargo.toml': '', 'scripts/release.py': '' }, null, 'cargo'],
  [{ 'Cargo.toml': '', 'scripts/release.py': '' }, 'cargo +beta test --all-features', 'cargo'],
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

  expect(findCall('jest', manifest, { test_command })).toMatchObject({ before, step });
});

test.each([
  [
    'vitest',
    'env -u X vitest watch --bail 1 -u --reporter dot --changed --coverage --dir src',
    'env -u X vitest --dir src',
  ],
  ['mocha', 'run-s -c lint test:*', 'cross-env A=1 mocha -r ts-node/register "test/**"'],
  ['mocha', 'nyc npm run unit', 'nyc --silent --instrument=false env A=1 mocha'],
  ['mocha', 'concurrently "npm:lint" "npm:unit"', 'A=1 mocha'],
  ['ava', 'c8 --reporter lcov ava --watch | tap-min', 'ava'],
  [
    'node',
    'c8 tsx --test --test-reporter spec $(find . | grep test)',
    'tsx --test $(find . | grep test)',
  ],
] as const)('%s: "%s" comes down to "%s"', (tool, test, call) => {
  const scripts = {
    test,
    lint: 'eslint --env mocha .',
    unit: 'A=1 mocha',
    'test:node': 'cross-env A=1 mocha -b -r ts-node/register "test/**"',
  };

  const found = findCall(tool, { scripts }, { test_command: null });

  expect(joined(splitCall(found?.step ?? '', tool))).toBe(call);
});
