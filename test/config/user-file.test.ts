import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readRunJson } from '../../config/user-file.js';
import { scratch } from '../support/scratch.js';

function runJson(text: string) {
  const file = join(scratch(), 'run.json');
  writeFileSync(file, text);
  return readRunJson(file);
}

test.each([
  ['at the top', '{"budget_usd":1,"budget_usd":900}'],
  ['in the body', '{"body": {"config": {"budget_usd": 1, "brief": "", "budget_usd": 900}}}'],
  ['in a list', '{"list": [{"budget_usd": 1, "budget_usd": 1}]}'],
  ['with an escape', '{"budget_usd": 1, "budget\\u005fusd": 900}'],
  ['with tabs and CRLF', '{\r\n\t"budget_usd": 1,\r\n\t"budget_usd"\r\n:\t900\r\n}\r\n'],
])('a key written twice %s is refused by name', async (_, text) => {
  await expect(runJson(text)).rejects.toThrow('has the key budget_usd twice');
});

test('the same key in two objects, or inside a text, is no repeat', async () => {
  const settings = { a: { key: 1 }, b: { key: 2 }, brief: '{"key": 1, "key": 2} # \\' };
  expect(await runJson(JSON.stringify(settings, null, '\t'))).toEqual(settings);
});
