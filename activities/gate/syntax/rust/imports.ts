import type { Import } from '../constructs.js';
import type { ResolveImport } from '../structure.js';
import type { SyntaxNode } from '../tree.js';
import { attributesOf, chain, isForTestsAlone, modulesAround } from './nodes.js';

function usedBy(node: SyntaxNode | undefined, prefix: string[]): [string, string[]][] {
  if (!node) return [];
  const path = node.type === 'use_wildcard' ? node.children[0] : node.field('path');
  const above = [...prefix, ...(path ? chain(path) : [])];
  if (node.type === 'use_list') return node.children.flatMap((item) => usedBy(item, prefix));
  if (node.type === 'scoped_use_list') return usedBy(node.field('list'), above);
  if (node.type === 'use_wildcard') return [['*', [...above, '*']]];

  const alias = node.field('alias')?.text;
  const whole = (alias ? above : [...prefix, ...chain(node)]).join('.').replace(/\.self$/, '');
  return [[alias ?? whole.split('.').at(-1) ?? '', whole.split('.')]];
}

/** A path as the top of its file would write it. */
export function fromTopOfFile(path: string[], at: SyntaxNode): string[] {
  if (!/^(self|super)$/.test(path[0] ?? '')) return path;
  const inside = modulesAround(at).map((module) => module.field('name')?.text ?? '');
  const rest = path.slice(path[0] === 'self' ? 1 : 0);
  while (rest[0] === 'super' && inside.pop()) rest.shift();
  return rest[0] === 'super' ? rest : ['self', ...inside, ...rest];
}

/** The names that a `use`, a `mod` with no body or an `extern crate` binds. */
export function boundBy(node: SyntaxNode): Import[] {
  if (!/^(use_declaration|mod_item|extern_crate_declaration)$/.test(node.type)) return [];
  const own = node.field('name')?.text ?? '';
  const paths: [string, string[]][] =
    node.type === 'use_declaration'
      ? usedBy(node.field('argument'), [])
      : [[node.field('alias')?.text ?? own, node.type === 'mod_item' ? ['self', own] : [own]]];
  return (node.field('body') ? [] : paths).map(([name, path]) => {
    const origin = fromTopOfFile(path, node).join('.');
    return { name, origin, loaded: origin };
  });
}

/** One with a condition or a path of its own is compared as any other statement is. */
export function importedBy(node: SyntaxNode): Import[] {
  const bound = boundBy(node);
  const decides = (one: string): boolean => /^(cfg|path)/.test(one) && !isForTestsAlone(one);
  return bound.length > 0 && attributesOf(node).some(decides) ? [] : bound;
}

export function importOf(statement: SyntaxNode, names: string[]): string {
  const argument = statement.field('argument');
  if (!argument) return statement.text;
  const paths = usedBy(argument, []).flatMap(([name, path]) =>
    names.includes(name) ? path.join('::') + (name === path.at(-1) ? '' : ` as ${name}`) : [],
  );
  return `${statement.text.slice(0, argument.start - statement.start)}{${paths.join(', ')}};`;
}

export function moduleOf(path: string): string {
  return path.replace(/(\/mod|(?<=(^|\/)src)\/lib)?\.rs$/, '').replaceAll('/', '.');
}

/** The root module of each library, by the name that other crates know it by. */
function librariesIn(manifests: Map<string, string>): Map<string, string> {
  const entries = [...manifests].flatMap(([path, text]): [string, string][] => {
    const nameIn = (table: string): string | undefined =>
      new RegExp(`\\[${table}\\](?:(?!\\n\\[)[^])*?\\nname *= *["']([^"']+)`).exec(text)?.[1];
    const name = (nameIn('lib') ?? nameIn('package'))?.replaceAll('-', '_');
    return name ? [[name, moduleOf(path.replace(/Cargo\.toml$/, 'src/lib.rs'))]] : [];
  });
  return new Map(entries);
}

/** Goes by Cargo's usual layout. */
export function importResolver(files: string[], manifests = new Map()): ResolveImport {
  const modules = new Set(files.filter((path) => path.endsWith('.rs')).map(moduleOf));
  const libraries = librariesIn(manifests);

  return (name, from) => {
    const [first = '', ...rest] = name.split('.');
    const isRoot = /(^|\/)(src\/main|(src\/bin|tests|benches|examples)\/([^/]*\/main|[^/]*))\.rs$/;
    const isCrate = isRoot.test(from) && !/(^|\/)src\/(.*\/)?tests\//.test(from);
    const own = moduleOf(from).split('.');
    // The modules of a crate's root are beside it, and not under it.
    const under = (path: string[]): string => {
      const beside = [...own.slice(0, -1), ...path];
      const isBeside = isCrate && modules.has(beside.slice(0, own.length).join('.'));
      return (isBeside ? beside : [...own, ...path]).join('.');
    };

    if (first === 'self' || (first === 'crate' && isCrate)) return under(rest);
    if (first === 'super') {
      const steps = 1 + rest.filter((part) => part === 'super').length;
      return [...own.slice(0, -steps), ...rest.slice(steps - 1)].join('.');
    }
    if (first === 'crate') {
      const top = Math.max(own.lastIndexOf('src'), own.includes('src') ? 0 : own.indexOf('tests'));
      return [...own.slice(0, top + 1), ...rest].join('.');
    }
    if (modules.has(under([first]))) return under([first, ...rest]);
    const library = libraries.get(first);
    return library ? [library, ...rest].join('.') : null;
  };
}
