import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { publishedSchemas } from '../schemas/published.js';
import { packageFile } from '../system/paths.js';

const folder = packageFile('schemas', 'published');
mkdirSync(folder, { recursive: true });
for (const [name, text] of Object.entries(publishedSchemas()))
  writeFileSync(join(folder, name), text);
