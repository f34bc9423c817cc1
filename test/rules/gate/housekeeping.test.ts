import { expect, test } from 'vitest';
import type { ClassifiedFile } from '../../../rules/gate/change.js';
import { programBeyond } from '../../../rules/gate/housekeeping.js';

test.each([
  ['.github/workflows/test.yml', false, false],
  ['.readthedocs.yaml', false, false],
  ['conda.recipe/build.sh', false, false],
  ['requirements.txt', false, false],
  ['setup.py', true, false],
  ['shop/setup.py', false, true],
  ['shop/prices.yaml', false, true],
])('%s (a build script: %s) is part of the program: %s', (path, isBuildScript, isPart) => {
  const file: ClassifiedFile = {
    path,
    isBuildScript,
    kind: 'source',
    status: 'modified',
    mode: '100644',
    analysis: null,
  };

  expect(programBeyond([file], 'prose')).toEqual(isPart ? [file] : []);
});
