import { chmodSync } from 'node:fs';
import { delimiter, join, relative } from 'node:path';
import { expect, test } from 'vitest';
import { onPath } from '../../system/on-path.js';
import { scratch, writeFiles } from '../support/scratch.js';

function folderWith(file: string, mode = 0o755) {
  const folder = scratch();
  writeFiles(folder, { [file]: '' });
  chmodSync(join(folder, file), mode);
  return folder;
}

test('the first executable file on PATH is found', async () => {
  const first = folderWith('tool');
  const folders = [folderWith('tool', 0o644), folderWith('tool/inner'), first, folderWith('tool')];

  expect(await onPath('tool', { PATH: folders.join(delimiter) })).toBe(join(first, 'tool'));
});

test('a relative PATH entry is ignored', async () => {
  const folder = folderWith('tool');

  expect(await onPath('tool', { PATH: relative('.', folder) })).toBeNull();
});

test("an environment without PATH does not fall back to this process's", async () => {
  expect(await onPath('sh', {})).toBeNull();
});
