// Reads package scripts: the simple commands that they come down to, and what each is for.
import picomatch from 'picomatch';
import { jsonOrNull } from '../../../../rules/or-else.js';

export interface Manifest {
  name?: string;
  version?: string;
  scripts?: Record<string, string>;
  dependencies?: Record<string, string>;
  devDependencies?: Record<string, string>;
  [field: string]: unknown;
}

export interface Step {
  /** One command or pipeline. */
  text: string;
  /** The scripts that lead to it, outermost first. */
  via: string[];
  /** Where it starts in the outermost command. */
  index: number;
}

const STEP = /(?:"(?:\\.|[^"\\])*"|'[^']*'|\$\([^)]*\)|\\.|[<>]&|[^"'\\&;])+/g;
const SCRIPT_CALL =
  /^(.*?)\b(?:(?:npm|pnpm|yarn)(?: -s| --silent)?(?: run(?:-script)?)?|bun run|node --run)(?: -s| --silent)? ([\w:./-]+)(?: -s| --silent| --if-present)*(?: --(?= |$))?(.*)$/;
const SCRIPT_LIST = /^(.*?)(?:npx )?\b(?:npm-run-all2?|run-s|run-p|concurrently) (.*)$/;
const DEEPEST_SCRIPT = 5;

const FANS_OUT =
  /(^|\s)((turbo|lerna|nx|wsrun|ultra|rush|moon|lage) |yarn workspaces? |pnpm (.* )?(-r|--recursive|recursive|-F|--filter|-C|--dir)[ =]|pnpm .* (-r|--recursive)$|npm (?:(?!-- ).)*?(-ws?|--workspaces?|--prefix)([ =]|$))/;
const CHECKS =
  /^(\w+=\S* |npx |pnpm (exec )?|yarn )*((es|ox|ts|style|pub)lint|xo|(ts-|semi)?standard|prettier|biome|dprint|jshint|tsd|tstyche|type-coverage|attw|knip|flow)( |$)|\btsc\b.* --noEmit(?! false)/;
const BUILDS =
  /(^|\s)(tsc|tsgo|babel|swc|rollup|rolldown|esbuild|tsup|tsdown|unbuild|webpack|tshy|zshy|microbundle|pkgroll|bunchee|coffee|peggy|pegjs|(vite|parcel|tsdx) build|(node|tsx|make|gulp) \S*(build|compile|generate)\S*)( |$)/;
const BUILD_SCRIPT = /build|compile|bundle|generate|transpile/;
const MOVES_FILES = /^(rm|rimraf|del|del-cli|mkdir|mkdirp|cp|cpy|copyfiles|shx) /;

export function manifestFrom(text: string | null): Manifest {
  return jsonOrNull(text?.replace(/^\uFEFF/, '') ?? '{}') ?? {};
}

/** It runs a script in other packages. */
export function fansOut({ text }: Pick<Step, 'text'>): boolean {
  return FANS_OUT.test(text);
}

/** A linter or a type check. */
export function isCheck({ text, via }: Step): boolean {
  return CHECKS.test(text) || /^(lint|format)\b/.test(via.at(-1) ?? '');
}

function scriptsCalledBy(text: string, scripts: Record<string, string>) {
  const known = Object.keys(scripts).filter((name) => typeof scripts[name] === 'string');
  const [, lead, list] = SCRIPT_LIST.exec(text) ?? [];
  if (list !== undefined) {
    // These tools take a colon as a glob's slash.
    const path = (name: string): string => name.replaceAll(':', '/');
    const names = (list.match(/[^\s"']+/g) ?? []).flatMap((word) =>
      known.filter((name) => picomatch.isMatch(path(name), path(word.replace(/^p?npm:(?=.)/, '')))),
    );
    return { prefix: lead ?? '', names, rest: '' };
  }
  const [, prefix = '', word = '', rest = ''] = SCRIPT_CALL.exec(text) ?? [];
  const name = word === 't' ? 'test' : word;
  return { prefix, names: known.includes(name) && !fansOut({ text }) ? [name] : [], rest };
}

/** `takesArguments` tells the steps that get what follows a script's name, beside its last one. */
export function stepsOf(
  command: string,
  scripts: Record<string, string> = {},
  takesArguments: (step: Step) => boolean = () => false,
  via: string[] = [],
): Step[] {
  return [...command.matchAll(STEP)].flatMap(({ 0: whole, index }) => {
    const text = whole.trim();
    const { prefix, names, rest } = scriptsCalledBy(text, scripts);
    if (names.length === 0 || via.length >= DEEPEST_SCRIPT) return text ? { text, via, index } : [];

    const inner = (name: string): Step[] =>
      stepsOf(String(scripts[name] ?? ''), scripts, takesArguments, [...via, name]);
    const withRest = (step: Step, at: number, all: Step[]): Step =>
      at === all.length - 1 || takesArguments(step) ? { ...step, text: step.text + rest } : step;
    // A variable can be set only at the start of a command.
    const lead = (step: Step): string =>
      /^\w+=/.test(step.text) && !/^(\w+=\S* )*$/.test(prefix) ? `${prefix}env ` : prefix;
    return names
      .flatMap((name) => [
        ...inner(`pre${name}`),
        ...inner(name).map(withRest),
        ...inner(`post${name}`),
      ])
      .map((step) => ({ ...step, text: lead(step) + step.text, index }));
  });
}

/** Those of a test script's steps that build. None if they would only move files. */
export function buildSteps(steps: Step[]): Step[] {
  const builds = ({ text, via }: Step): boolean =>
    BUILDS.test(text) || via.some((name) => BUILD_SCRIPT.test(name));
  const kept = steps.filter(
    (step) => !isCheck(step) && (builds(step) || MOVES_FILES.test(step.text)),
  );
  return kept.some(builds) ? kept : [];
}
