import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { installSkill } from '../../cli/install-skill.js';
import { packageFile } from '../../system/paths.js';
import { cih } from '../support/cih.js';
import { scratch, writeFiles } from '../support/scratch.js';

const SKILL = readFileSync(packageFile('cli', 'skill', 'SKILL.md'), 'utf8');

test("the skill goes into the user's skills folder, and starts cih with nothing on PATH", async () => {
  const home = join(scratch(), "it's my home");
  expect((await cih(['install-skill'], { env: { HOME: home } })).status).toBe(0);

  const folder = join(home, '.claude', 'skills', 'cih');
  expect(readFileSync(join(folder, 'SKILL.md'), 'utf8')).toMatch(/^---\nname: cih\ndescription: /);
  const help = execFileSync(join(folder, 'scripts', 'cih'), ['--help'], { env: { PATH: '/none' } });
  expect(String(help)).toContain('write-run-json');
});

test('an edited skill is replaced only by force, and then kept as a copy', async () => {
  const folder = scratch();
  const file = join(folder, 'SKILL.md');
  await installSkill(folder, false);
  expect(await installSkill(folder, false)).toEqual([]);
  appendFileSync(file, 'Speak French.');

  await expect(installSkill(folder, false)).rejects.toThrow(/was edited.*--force/);
  const [copy] = await installSkill(folder, true);
  expect(readFileSync(copy, 'utf8')).toBe(`${SKILL}Speak French.`);
  expect(readFileSync(file, 'utf8')).toBe(SKILL);
});

test('an older version that nobody edited is upgraded', async () => {
  const folder = scratch();
  const receipt = createHash('sha256').update('older').digest('hex');
  writeFiles(folder, { 'SKILL.md': 'older', '.installed': receipt });
  expect(await installSkill(folder, false)).toEqual([]);
  expect(readFileSync(join(folder, 'SKILL.md'), 'utf8')).toBe(SKILL);
});

test('a destination that is a file is bad input', async () => {
  const folder = scratch();
  writeFiles(folder, { file: '' });
  await expect(installSkill(join(folder, 'file', 'cih'), false)).rejects.toThrow('another --dest');
});
