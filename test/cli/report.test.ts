import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { eventLines } from '../../state/journal.js';
import { cih } from '../support/cih.js';
import { scratch, writeFiles } from '../support/scratch.js';
import { sampleEvents } from '../views/report/sample-run.js';

function reportOn(...args: string[]) {
  const stateDir = scratch();
  writeFiles(stateDir, { 'events.jsonl': eventLines(sampleEvents()) });
  return { stateDir, done: cih(['report', '--state-dir', stateDir, ...args]) };
}

test('cih report writes the page from the journal alone, and prints its path', async () => {
  const { stateDir, done } = reportOn();
  const path = join(stateDir, 'report.html');

  expect(await done).toMatchObject({ status: 0, stdout: `${path}\n` });
  expect(readFileSync(path, 'utf8')).toContain('2 proven changes to review');
});

test('--format md prints a pull request description', async () => {
  expect((await reportOn('--format', 'md').done).stdout).toMatch(/^2 changes .*\n## Changes\n/s);
});

test('an unknown format, or a folder with no run, is bad input', async () => {
  const unknown = await reportOn('--format', 'pdf').done;
  const empty = await cih(['report', '--state-dir', scratch()]);

  expect(unknown).toMatchObject({ status: 2, stderr: expect.stringContaining('html, md') });
  expect(empty).toMatchObject({ status: 2, stderr: expect.stringContaining('no run was started') });
});
