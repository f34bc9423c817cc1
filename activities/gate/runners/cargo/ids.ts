// A test's id is its file and its path in that file, as in `src/cart.rs::tests::total`. A doctest's
// has its place among those of its item instead of a line, as in `src/cart.rs::Cart::total[doctest1]`.
import { posix, relative, resolve } from 'node:path';
import { groupBy } from '../../../../rules/group-by.js';
import { documentedItem } from '../../syntax/rust/doctests.js';
import type { Selection } from '../runner.js';
import { type ModuleFile, moduleHolding } from './modules.js';
import type { Job } from './session.js';
import type { Target, Workspace } from './workspace.js';

export interface Place {
  id: string;
  file: string;
}

const DOCTEST = /\[doctest\d+\]$/;

function inFile(item: string, module?: ModuleFile): string {
  const names = item.split('::');
  const isInside = module?.path.every((name, at) => name === names[at]);
  return names.slice(isInside ? module?.path.length : 0).join('::');
}

function placesOfDoctests(target: Target, names: string[], toFile: (path: string) => string) {
  const all = names.map((name) => {
    const [, path = '', item = '', line] = /^(.*?) - (.*?) ?\(line (\d+)\)$/.exec(name) ?? [];
    const module = target.modules.find((one) => one.file === toFile(path));
    // Rustdoc may put an example of an included page down to the file that includes it.
    const page = module?.pages[0];
    const isInPage = page && !/```|~~~/.test(module.text.split('\n')[Number(line) - 1] ?? '');
    const file = isInPage ? page : toFile(path);
    return { name, file, stem: `${file}::${inFile(documentedItem(item), module)}`, line };
  });
  const byItem = groupBy(
    all.sort((a, b) => Number(a.line) - Number(b.line)),
    ({ stem }) => stem,
  );
  return [...byItem.values()].flatMap((own) =>
    own.map(({ name, file, stem }, at): [string, Place] => [
      name,
      { file, id: `${stem}[doctest${at + 1}]` },
    ]),
  );
}

/** For each of the harness's names. */
export function placesOf(
  target: Target,
  names: string[],
  workspace: Workspace,
  root: string,
): Map<string, Place> {
  const toFile = (path: string): string => relative(root, resolve(workspace.root, path));
  if (target.kind === 'doc') return new Map(placesOfDoctests(target, names, toFile));
  return new Map(
    names.map((name) => {
      const module = moduleHolding(target.modules, name);
      const file = module?.file ?? toFile(target.source);
      return [name, { file, id: `${file}::${inFile(name, module) || 'main'}` }];
    }),
  );
}

/** What a target has to run of one file: some names, or null for everything. */
function namesIn(target: Target, file: string, ids: string[] | null): string[] | null {
  const module = target.modules.find((one) => one.file === file);
  const own = ids?.flatMap((id) =>
    id.startsWith(`${file}::`) ? id.slice(file.length + 2).replace(/ #\d+$/, '') : [],
  );
  if (target.kind === 'doc') {
    if (module ? module.isForTests : file.endsWith('.rs') && !ids) return [];
    // Rustdoc cuts its arguments at spaces, so it can only be given a part of a name.
    const items = own?.filter((name) => DOCTEST.test(name)) ?? [''];
    const fileNames = [{ file }, ...target.modules.filter(({ pages }) => pages.includes(file))].map(
      (one) => posix.basename(one.file).split(' ')[0] ?? '',
    );
    return items.flatMap((item) => /\w+$/.exec(item.replace(DOCTEST, ''))?.[0] ?? fileNames);
  }
  if (!module) return [];
  if (!own || own.includes('main')) return null;
  return own.filter((name) => !DOCTEST.test(name)).map((name) => [...module.path, name].join('::'));
}

export function jobsFor({ targets }: Workspace, { files, ids }: Selection): Job[] {
  return targets.flatMap((target) => {
    const each = target.isRun ? files.map((file) => namesIn(target, file, ids)) : [];
    const names = each.includes(null) ? null : each.flatMap((some) => some ?? []);
    return names?.length === 0 ? [] : { target, names };
  });
}
