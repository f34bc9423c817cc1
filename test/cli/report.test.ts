import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { register } from '../../cli/report.js';
import { eventLines } from '../../state/journal.js';
import { cih } from '../support/cih.js';
import { scratch, writeFiles } from '../support/scratch.js';
import { sampleEvents } from '../views/report/sample-run.js';
import { badInput, inProcess } from './in-process.js';

function finishedRun() {
  const stateDir = scratch();
  writeFiles(stateDir, { 'events.jsonl': eventLines(sampleEvents()) });
  return stateDir;
}

const report = (stateDir: string, ...args: string[]) =>
  inProcess(register, '--state-dir', stateDir, ...args);

test('cih report writes the page from the journal alone, and prints its path', async () => {
  const stateDir = finishedRun();
  const path = join(stateDir, 'report.html');

  const printed = await cih(['report', '--state-dir', stateDir]);
  expect(printed).toMatchObject({ status: 0, stdout: `${path}\n` });
  expect(readFileSync(path, 'utf8')).toContain('2 proven changes to review');
});

test('--format md prints a pull request description', async () => {
  expect(await report(finishedRun(), '--format', 'md')).toMatch(/^2 changes .*\n## Changes\n/s);
});

test('an unknown format is refused with the known ones', async () => {
  await expect(report(finishedRun(), '--format', 'pdf')).rejects.toThrow('html, md');
});

test('a folder with no run is bad input', async () => {
  await expect(report(scratch())).rejects.toMatchObject(badInput('no run was started'));
});
