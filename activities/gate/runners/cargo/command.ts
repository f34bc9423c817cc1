import { finalCall } from '../native.js';

const CARGO_TEST = /^(.*?(?:^|[\s/])cargo(?: +\+\S+)?) +t(?:est)?(?= |$)(.*)$/s;
const TAKES_A_VALUE =
  /^(-[pFjZ]|--(package|exclude|features|jobs|bin|test|example|bench|profile|target|target-dir|manifest-path|config|color|message-format|skip|test-threads|format|logfile))$/;

const PACKAGES = /^(-p|--(package|exclude|workspace|all)(=|$))/;
const TARGETS = /^--(lib|doc|all-targets|(bin|test|example)s?|bench(es)?)(=|$)/;
/** They change the output that cih reads, or what cih has to decide itself. */
const OVERRIDDEN =
  /^(-q|-v+|--(quiet|verbose|color|(message-)?format|no-fail-fast|no-?capture|show-output|target-dir))(=|$)/;

/** A `cargo test` command, taken apart so that it can run other tests. Words keep their quotes. */
export interface CargoCommand {
  /** All up to and including `cargo`. */
  cargo: string;
  /** The flags that choose packages, and those that choose targets in them. */
  packages: string[];
  targets: string[];
  flags: string[];
  /** What goes to the test programs: names to look for, and flags. */
  filters: string[];
  harness: string[];
  threads: string | null;
}

/** Each flag as one word, with its value. */
function joined(words: string[]): string[] {
  return words.flatMap((word, at) => {
    if (TAKES_A_VALUE.test(words[at - 1] ?? '')) return [];
    const separator = word.startsWith('--') ? '=' : ' ';
    return TAKES_A_VALUE.test(word) ? `${word}${separator}${words[at + 1]}` : word;
  });
}

/** Null unless the command ends in a call of `cargo test`. */
export function parseCargoCommand(command: string): CargoCommand | null {
  const { tool: cargo, words = [] } = finalCall(command, CARGO_TEST) ?? {};
  if (!cargo) return null;

  const dashes = words.includes('--') ? words.indexOf('--') : words.length;
  const [own = [], passed = []] = [words.slice(0, dashes), words.slice(dashes + 1)].map((some) =>
    joined(some).filter((word) => !OVERRIDDEN.test(word)),
  );
  const isFlag = (word: string): boolean => word.startsWith('-');
  const threads = passed.find((word) => word.startsWith('--test-threads='));
  return {
    cargo,
    packages: own.filter((word) => PACKAGES.test(word)),
    targets: own.filter((word) => TARGETS.test(word)),
    flags: own.filter((word) => isFlag(word) && !PACKAGES.test(word) && !TARGETS.test(word)),
    filters: [...own, ...passed].filter((word) => !isFlag(word)),
    harness: passed.filter((word) => isFlag(word) && word !== threads),
    threads: threads?.split('=')[1] ?? null,
  };
}

/** The values that the flags of this name are given. */
export function valuesOf(flags: string[], name: RegExp): string[] {
  return flags.flatMap((flag) => {
    const [, key = '', value] = /^(-\w|--[\w-]+)[= ]?(.+)?$/.exec(flag) ?? [];
    return name.test(key) && value ? value.replace(/["']/g, '') : [];
  });
}
