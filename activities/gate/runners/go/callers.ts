import { posix, relative } from 'node:path';
import type { Outcomes } from '../../../../rules/gate/outcomes.js';
import { groupBy } from '../../../../rules/group-by.js';
import type { TestsNamed } from '../../probes/results.js';
import { constructs } from '../../syntax/go/constructs.js';
import type { TestCheckout } from '../runner.js';

/** A stack that shows no test, as in a goroutine that one started, may belong to any of its package. */
export function testsNamedIn({ tests }: Outcomes, { root }: TestCheckout): TestsNamed {
  const inFolder = groupBy(tests, ({ file }) => posix.dirname(file));
  const named = groupBy(
    tests,
    ({ id, file }) => `${posix.dirname(file)} ${constructs.testName(id)}`,
  );
  return (caller) => {
    const [path = '', frame = ''] = caller.split('\t');
    const folder = relative(root, path) || '.';
    const [, name] = posix.basename(frame).split('.');
    return named.get(`${folder} ${name}`) ?? inFolder.get(folder) ?? [];
  };
}
