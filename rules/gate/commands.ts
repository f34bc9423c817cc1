import { type ParseEntry, parse } from 'shell-quote';
import { orElse } from '../or-else.js';

const INTERPRETER = /(^|\/)(sh|bash|zsh|node|tsx|python[\d.]*|run)$/;
const RECIPES: Record<string, string[]> = {
  make: ['Makefile', 'makefile', 'GNUmakefile'],
  just: ['justfile', 'Justfile'],
  task: ['Taskfile.yml', 'Taskfile.yaml'],
  npm: ['package.json'],
  pnpm: ['package.json'],
  yarn: ['package.json'],
};

function tokensOf(line: string): ParseEntry[] {
  return orElse(() => parse(line.replaceAll('\n', ';'), (name) => `$${name}`), line.split(/\s+/));
}

/** The words of each simple command in a shell line, without variable assignments in front. */
function simpleCommands(line: string): string[][] {
  const commands: string[][] = [[]];
  for (const token of tokensOf(line)) {
    const words = commands.at(-1) as string[];
    if (typeof token !== 'string') {
      if ('pattern' in token) words.push(token.pattern);
      else commands.push([]);
    } else if (words.length > 0 || !/^\w+=/.test(token)) {
      words.push(token);
    }
  }
  return commands;
}

/** The steps of `a && b && c`. A line with any other structure is one step. */
export function stepsOf(line: string): string[] {
  const operators = tokensOf(line).flatMap((token) =>
    typeof token === 'string' ? [] : ['op' in token ? token.op : '#'],
  );
  const steps = line.split('&&').map((step) => step.trim());
  const isChain =
    !/`|\$\(|\[\[/.test(line) &&
    steps.every(Boolean) &&
    operators.every((op) => ['&&', '|', '>', '>&', 'glob'].includes(op)) &&
    operators.filter((op) => op === '&&').length === steps.length - 1;
  return isChain ? steps : [line];
}

function fromRoot(subfolder: string, path: string): string {
  const parts: string[] = [];
  for (const part of `${subfolder}/${path}`.split('/')) {
    if (part === '..') parts.pop();
    else if (part !== '' && part !== '.') parts.push(part);
  }
  return parts.join('/');
}

/** The paths that `pick` finds among each command's words, resolved against any earlier `cd`. */
function pathsIn(line: string, subfolder: string, pick: (words: string[]) => string[]): string[] {
  let folder = subfolder;
  return simpleCommands(line).flatMap((words) => {
    if (words[0] === 'cd') folder = fromRoot(folder, words[1] ?? '');
    // A subshell's `cd` does not last, so the first folder still counts.
    const folders = [...new Set([subfolder, folder])];
    return pick(words).flatMap((path) => folders.map((from) => fromRoot(from, path)));
  });
}

/** Files that a command may run as programs or recipes, unlike those that it is merely given. */
export function scriptsOf(line: string, subfolder: string): string[] {
  return pathsIn(line, subfolder, (words) =>
    words
      .filter((_, at) => at === 0 || INTERPRETER.test(words[at - 1] ?? ''))
      .flatMap((word) => (Object.hasOwn(RECIPES, word) ? (RECIPES[word] ?? []) : [word])),
  );
}

/** Every file or folder that a command may be naming, Python modules included. */
export function pathsNamedBy(line: string, subfolder: string): string[] {
  const named = pathsIn(line, subfolder, (words) =>
    words.flatMap((word, at) => {
      if (words[at - 1] !== '-m') return [word.replace(/^-[\w-]+=|::.*/g, '')];
      const module = word.replaceAll('.', '/');
      return [`${module}.py`, `${module}/__main__.py`].flatMap((file) => [file, `src/${file}`]);
    }),
  );
  return [...named, ...scriptsOf(line, subfolder)];
}
