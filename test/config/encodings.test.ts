import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { readEntry } from '../../activities/memory/corpus/entry-file.js';
import { readDotEnv } from '../../config/dot-env.js';
import { readFleet } from '../../config/optimize/fleet-file.js';
import { profileFor } from '../../config/ticket/profile.js';
import { readTicket } from '../../config/ticket/ticket-file.js';
import { readRunJson, readUserText } from '../../config/user-file.js';
import { packageFile } from '../../system/paths.js';
import { entryText } from '../support/memory.js';
import { scratch } from '../support/scratch.js';

const PROBLEM = packageFile('examples/optimize/prefix-sum');

async function entryAt(path: string) {
  const { entry, problems } = await readEntry(path);
  if (!entry) throw new Error(problems[0]?.message);
  return entry;
}

const littleEndian = (text: string) => Buffer.from(text, 'utf16le');
const bigEndian = (text: string) => littleEndian(text).swap16();

describe.each([
  [
    'ticket.md',
    '---\ntitle: Café\ntype: bug\npriority: low\ndomain: a\n---\nWords\n',
    (path) => readTicket(path, { domains: null }),
  ],
  ['fleet.yaml', `run_name: Café\nproblem: ${PROBLEM}\ncoders: [{ id: a, model: m }]\n`, readFleet],
  ['profile.yaml', 'name: Café\n', (path) => profileFor(scratch(), path, {})],
  ['run.json', '{"brief": "Café"}\n', readRunJson],
  ['.env', 'LLM_MODEL=Café\n', (path) => readDotEnv(join(path, '..'))],
  ['1-entry.md', entryText(1, { title: 'Café' }), entryAt],
  // As `cih agent done --answer-file` reads it.
  ['answer.json', '{"summary": "Café"}\n', readUserText],
])('%s', (name, text, read) => {
  function saving() {
    const path = join(scratch(), name);
    return (content: string | Buffer) => {
      writeFileSync(path, content);
      return read(path);
    };
  }

  test('reads the same in each encoding that has a byte order mark', async () => {
    const saved = saving();
    const plain = await saved(text);
    expect(JSON.stringify(plain)).toContain('Café');
    for (const encode of [Buffer.from, littleEndian, bigEndian]) {
      expect(await saved(encode(`\uFEFF${text}`))).toEqual(plain);
    }
  });

  test.each(['', '\n', 'é', '上の行\n', '😀'])(
    'is refused in UTF-16 without one, after %j',
    async (start) => {
      for (const encode of [littleEndian, bigEndian]) {
        await expect(saving()(encode(start + text))).rejects.toThrow(
          `${name}: it has NUL characters, as UTF-16 without a byte order mark does; save it as UTF-8`,
        );
      }
    },
  );
});

test('a stray NUL in UTF-8 text is kept', async () => {
  const path = join(scratch(), 'ticket.md');
  writeFileSync(path, 'A log: \0');
  expect(await readUserText(path)).toBe('A log: \0');
});
