import { expect, test } from 'vitest';
import { referencesIn, refName, repoNamed } from '../../../rules/memory/references.js';

const own = { host: 'github.com', owner: 'acme', name: 'shop' };

test.each([
  ['fix(#12): round totals (#40)', '', ['#12'], []],
  ['Round totals (#40)', 'Like #3, but see #4 too.', [], []],
  ['Round totals', '**Closes:** #7, #8 and other/lib#2', ['#7', '#8', 'other/lib#2'], []],
  ['Round totals', 'Fixes other/lib#2\r\nresolves ACME/Shop#9', ['#9', 'other/lib#2'], []],
  ['Round totals', 'Fixed https://github.com/acme/shop/issues/5.', ['#5'], []],
  ['Round totals', 'Fixes [#5](https://github.com/other/lib/issues/5)', ['other/lib#5'], []],
  ['Round totals', '<!-- Fixes #1 -->\n```\nfixes #2\n```\n> fixes #3\n`fixes #4`', [], []],
  ['Round totals', 'This does not fix #6. It prefixes #7.', [], []],
  ['[#21] Round totals', 'Why\n\nacme/shop#22\n', [], ['#21', '#22']],
])('%s, with %j, resolves %j and implies %j', (title, body, closing, implied) => {
  const found = referencesIn(title, body, own);
  expect(found.closing.map(refName)).toEqual(closing);
  expect(found.implied.map(refName)).toEqual(implied);
});

test('a repo is read from any form of remote, without its credentials', () => {
  for (const remote of [
    'acme/shop',
    'git@github.com:acme/shop.git',
    'ssh://git@github.com:22/acme/shop',
    'https://user:word@github.com/acme/shop.git/',
  ]) {
    expect(repoNamed(remote, 'github.com'), remote).toEqual(own);
  }
  for (const path of ['/srv/git/shop', '../acme/shop', 'acme/..', 'file:///srv/shop']) {
    expect(repoNamed(path, 'github.com'), path).toBeNull();
  }
});
