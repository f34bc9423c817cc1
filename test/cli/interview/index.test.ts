import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { packageFile } from '../../../system/paths.js';
import { bodyOf, CLI } from '../../support/cih.js';
import { newRepo } from '../../support/repo.js';
import { scratch } from '../../support/scratch.js';

/** The repo has no tests, so a run that starts ends at once. */
function runAtTerminal(answers: string[]) {
  const stateDir = join(scratch(), 'state');
  const places = ['--target-repo', newRepo({ 'notes.txt': '' }), '--state-dir', stateDir];
  const run = [
    process.execPath,
    '--no-opt',
    CLI,
    'run',
    '--agent',
    'external',
    '--depth',
    'low',
    ...places,
  ];
  const driver = packageFile('test', 'support', 'at-terminal.py');
  const { status, stdout } = spawnSync('python3', [driver, JSON.stringify(answers), ...run], {
    encoding: 'utf8',
    env: { ...process.env, TERM: 'xterm', CIH_SANDBOX: 'off', NODE_EXTRA_CA_CERTS: undefined },
    timeout: 300_000,
  });
  return { status, screen: stdout, stateDir };
}

test('in a terminal, the run starts with the answers after one confirmation', () => {
  const { screen, stateDir } = runAtTerminal(['docs\r', 'lots\r', '2\r', '\r', 'y\r']);
  expect(screen.match(/Start\?/g)).toHaveLength(1);
  const { config } = bodyOf(stateDir, 'run.json');
  expect(config).toMatchObject({ focus_areas: ['docs'], mode: 'fixed-N', iterations: 2 });
  expect(config).not.toHaveProperty('depth');
});

test.each([
  ['Ctrl-C', ['docs\r', '\x03'], 130],
  ['a no', ['go\r', 'n\r'], 1],
])('%s starts nothing', (_, answers, status) => {
  const run = runAtTerminal(answers);
  expect(run.screen).toMatch(/nothing was started/i);
  expect([run.status, existsSync(run.stateDir)]).toEqual([status, false]);
});
