import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { publishedSchemas } from '../../schemas/published.js';
import { packageFile } from '../../system/paths.js';

test('the published schemas are current; npm run schemas rewrites them', () => {
  const folder = packageFile('schemas', 'published');
  const files = readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), 'utf8')]);
  expect(Object.fromEntries(files)).toEqual(publishedSchemas());
});
