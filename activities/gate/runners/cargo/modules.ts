// Follows `mod` declarations, since cargo does not say which file a test is in. It reads text and not
// trees, as a declaration may be inside a macro such as `cfg_if!`.
import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import { readOrEmpty } from '../../../../system/files.js';
import { isForTestsAlone } from '../../syntax/rust/nodes.js';
import { withoutCommentsAndTexts } from '../../syntax/rust/text.js';

export interface ModuleFile {
  /** From the top of the repo. */
  file: string;
  /** From the root of its crate. */
  path: string[];
  text: string;
  /** It is compiled for tests alone. */
  isForTests: boolean;
  /** The files that it includes as documentation. */
  pages: string[];
}

const TOKEN = /#!?\[[^\]]*\]|\bmod\s+([\w#]+)\s*[;{]|\binclude!\s*\([^()]*\)|[{};]/g;

/** The files of the crate that starts at `file`. */
export function modulesOf(root: string, file: string, isForTests: boolean): ModuleFile[] {
  const found = new Map<string, ModuleFile>();

  function read(module: Omit<ModuleFile, 'text' | 'pages'>, folder: string): void {
    const { file } = module;
    if (found.has(file) || file.startsWith('..') || !existsSync(join(root, file))) return;
    const own: ModuleFile = { ...module, text: readOrEmpty(join(root, file)), pages: [] };
    found.set(file, own);
    const open: { name?: string; isForTests: boolean }[] = [];
    let attributes: string[] = [];

    for (const { 0: token, 1: name, index } of withoutCommentsAndTexts(own.text).matchAll(TOKEN)) {
      const written = own.text.slice(index, index + token.length).replace(/\s/g, '');
      if (token.startsWith('#')) {
        const page = /\bdoc=include_str!\("([^"]+)"/.exec(written)?.[1];
        if (page) own.pages.push(posix.join(posix.dirname(file), page));
        if (token[1] !== '!') attributes.push(written.slice(2, -1));
        else own.isForTests ||= open.length === 0 && isForTestsAlone(written.slice(3, -1));
        continue;
      }
      const isForTests = (open.at(-1) ?? own).isForTests || attributes.some(isForTestsAlone);
      const inline = open.flatMap(({ name }) => name ?? []);
      const path = [...own.path, ...inline, ...(name ? [name] : [])];
      const given = /(?:\bpath=|^include!\()"([^"]+)"/.exec([written, ...attributes].join())?.[1];
      attributes = [];

      if (token === '}') open.pop();
      else if (token.endsWith('{')) open.push({ name, isForTests });
      else if (given) {
        const from = name && inline[0] ? posix.join(folder, ...inline) : posix.dirname(file);
        const next = posix.join(from, given);
        read({ file: next, path, isForTests }, posix.dirname(next));
      } else if (name) {
        const below = posix.join(folder, ...inline, name).replaceAll('r#', '');
        for (const next of [`${below}.rs`, `${below}/mod.rs`])
          read({ file: next, path, isForTests }, below);
      }
    }
  }
  read({ file, path: [], isForTests }, posix.dirname(file));
  return [...found.values()];
}

/** The file that holds an item, which is given by its path from the root of the crate. */
export function moduleHolding(modules: ModuleFile[], item: string): ModuleFile | undefined {
  const names = item.split('::');
  const around = modules
    .filter(({ path }) => path.length < names.length && path.every((one, at) => one === names[at]))
    .sort((a, b) => b.path.length - a.path.length);
  // Conditions may choose between several files for one module.
  const innermost = around.filter(({ path }) => path.length === around[0]?.path.length);
  return innermost.find(({ text }) => text.includes(names.at(-1) ?? '')) ?? innermost[0];
}
