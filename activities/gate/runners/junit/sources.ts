import { existsSync, statSync } from 'node:fs';
import { basename, parse, relative, resolve } from 'node:path';
import type { TestCheckout } from '../runner.js';
import type { TestCase } from './parse.js';
import { find } from './reports.js';

/** Finds a test's file among the repo's, by the path in its report or by the name of its class. */
export async function sourceFinder(checkout: TestCheckout): Promise<(test: TestCase) => string> {
  const byStem = new Map<string, string[]>();
  for (const file of await find(['**/*.{java,kt,scala,groovy}'], checkout.cwd)) {
    const { name } = parse(file);
    byStem.set(name, [...(byStem.get(name) ?? []), relative(checkout.root, file)]);
  }

  return ({ file, group }) => {
    for (const path of [file, group].map((each) => resolve(checkout.cwd, each))) {
      const inside = path.startsWith(`${checkout.root}/`);
      if (inside && existsSync(path) && statSync(path).isFile())
        return relative(checkout.root, path);
    }
    const classPath = group.replace(/\$.*/, '').replaceAll('.', '/');
    const matches = (byStem.get(basename(classPath)) ?? []).filter((candidate) =>
      `/${candidate}`.includes(`/${classPath}.`),
    );
    return matches.length === 1 ? (matches[0] ?? '') : '';
  };
}
