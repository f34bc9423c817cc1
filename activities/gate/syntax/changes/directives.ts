// Comments that tools obey. The trees leave them out, so they are compared as text.
import type { Comparison } from './compare.js';
import type { Module } from './module.js';

export function directivesIn({ text, language }: Module, kind: 'checks' | 'acts'): string {
  const pattern = language.structure.directives?.[kind];
  return `${(pattern && text.match(pattern)) ?? ''}`.replace(/[\s'"]/g, '');
}

export function editedDirectives({ before, after }: Comparison): string[] {
  return after.flatMap((now) => {
    const old = before.find(({ path, isTest }) => path === now.path && !isTest);
    return old && directivesIn(old, 'acts') !== directivesIn(now, 'acts')
      ? `${now.path} alters a comment that a compiler or a bundler obeys`
      : [];
  });
}
