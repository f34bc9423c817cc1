import { expect, test } from 'vitest';
import { leavesRepo } from '../../../rules/gate/paths.js';

test.each([
  ['a sibling', { 'a/link': '../b' }, false],
  ['an absolute path', { 'a/link': '/srv' }, true],
  ['a parent of the root', { 'a/link': '../../b' }, true],
  ['the git folder', { 'a/link': '../.git/config' }, true],
  ['a parent, by way of another link', { 'a/link': 'top/..', 'a/top': '..' }, true],
])('a link to %s', (_, links, leaves) => {
  expect(leavesRepo('a/link', new Map(Object.entries(links)))).toBe(leaves);
});
