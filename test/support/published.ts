import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { Ajv } from 'ajv';
import { expect } from 'vitest';
import { packageFile } from '../../system/paths.js';
import { cih } from './cih.js';

const WRITTEN = /^([\w-]+\.(json|jsonl|md|html)|iterations\/.*\.\w+)$/;

function validator(kind: string) {
  const schema = readFileSync(packageFile('schemas', 'published', `${kind}.schema.json`), 'utf8');
  return new Ajv({ allowUnionTypes: true }).compile(JSON.parse(schema));
}

export function writtenFiles(stateDir: string) {
  return Object.fromEntries(
    (readdirSync(stateDir, { recursive: true }) as string[])
      .filter((name) => WRITTEN.test(name))
      .map((name) => [name, readFileSync(join(stateDir, name), 'utf8')]),
  );
}

/** A finished run's files fit their published schemas, and history alone rebuilds their bytes. */
export async function expectExportable(stateDir: string) {
  const files = writtenFiles(stateDir);

  for (const [name, text] of Object.entries(files)) {
    if (!/\.jsonl?$/.test(name)) continue;
    const lines = name.endsWith('l');
    const validate = validator(lines ? 'event' : basename(name, '.json'));
    for (const value of lines ? text.trimEnd().split('\n') : [text]) {
      expect(validate(JSON.parse(value)), JSON.stringify([name, validate.errors])).toBe(true);
    }
  }
  for (const name of Object.keys(files)) rmSync(join(stateDir, name));
  rmSync(join(stateDir, 'iterations'), { recursive: true, force: true });
  expect((await cih(['export', '--state-dir', stateDir])).status).toBe(0);
  expect(writtenFiles(stateDir)).toEqual(files);
  return files;
}
