import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { PROVERS } from '../../../../activities/gate/proofs/index.js';
import { packageFile } from '../../../../system/paths.js';

test.each(['executor.md', 'parts/gate.md'])('%s explains every proof', (name) => {
  const template = readFileSync(packageFile('prompts', name), 'utf8');
  const explained = [...template.matchAll(/\{% when '(\w+)' %\}/g)].map((match) => match[1]);

  expect(explained.sort()).toEqual([...Object.keys(PROVERS), 'auto'].sort());
});
