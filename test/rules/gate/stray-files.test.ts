import { expect, test } from 'vitest';
import type { SuiteOutput } from '../../../rules/gate/outcomes.js';
import { strayFileFlags } from '../../../rules/gate/stray-files.js';

function flagsFor(base: string[], head: string[], output: Partial<SuiteOutput> = {}) {
  const changed = [...new Set([...base, ...head])].map(
    (path) =>
      ({
        path,
        status: !base.includes(path) ? 'added' : head.includes(path) ? 'modified' : 'deleted',
      }) as const,
  );
  const runs = [{}, output].map((run) => ({ created: [], rewritten: [], touched: [], ...run }));
  const flags = strayFileFlags(changed, { base, head }, runs);
  return Object.fromEntries(flags.map(({ id, detail }) => [id, detail.split(': ')[1]]));
}

test('a new name that differs from another only in case or accents is flagged', () => {
  const base = ['README.md', 'lib/a.py', 'old', 'OLD', 'caf\u00e9'];

  expect(flagsFor(base, [...base, 'Readme.md', 'Lib/b.py', 'cafe\u0301'])).toEqual({
    'case-collision': 'README.md and Readme.md, lib and Lib, caf\u00e9 and cafe\u0301',
  });
  expect(flagsFor(['readme.md'], ['README.md'])).toEqual({});
});

test('thousands of new files are flagged with their folder, and as many moved ones are not', () => {
  const under = (folder: string) => Array.from({ length: 2000 }, (_, n) => `${folder}/${n}.txt`);

  expect(flagsFor([], ['a.py', ...under('out/tmp/x')])).toEqual({
    'many-new-files': '2000 files in out/tmp/, 1 file in ./',
  });
  expect(flagsFor(under('a'), under('b'))).toEqual({});
});

test('files that the suite writes are flagged, but not one that it keeps as committed', () => {
  const base = ['times.json', 'generated.md'];
  const added = ['run-20260101.log', 'out/qwerty.txt', 'answer.txt', 'tmpk_x9qzab.csv'];
  const output = {
    created: ['run-20260202.log', 'out/asdfgh.txt', 'tmpw2hh_pon.csv'],
    rewritten: [{ path: 'times.json', from: 1, to: 1 }],
    touched: [...base, 'answer.txt'],
  };

  expect(flagsFor(base, [...base, ...added, 'notes.txt'], output)).toEqual({
    'suite-output': ['times.json', ...added].join(', '),
  });
});
