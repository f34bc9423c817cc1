import { finalCall } from '../native.js';

const GO_TEST = /^(.*?(?:^|[\s/])go) test(?= |$)(.*)$/s;
const SWITCHES =
  /^--?(a|asan|cover|failfast|fullpath|json|msan|race|short|trimpath|v|work|x|benchmem)$/;
const BUILD_FLAG = /^--?(tags|mod|modfile|race)\b/;

/** A `go test` command, taken apart so that it can be run on other packages. Words keep their quotes. */
export interface GoCommand {
  /** All up to and including `go`. */
  go: string;
  flags: string[];
  /** The flags that decide which files a package has. */
  buildFlags: string[];
  packages: string[];
  /** The pattern of the command's own `-skip`. */
  skip: string | null;
}

/** Null unless the command ends in a call of `go test`. */
export function parseGoCommand(command: string): GoCommand | null {
  const { tool: go, words = [] } = finalCall(command, GO_TEST) ?? {};
  if (!go || words.includes('-args')) return null;

  const flags: string[] = [];
  const packages: string[] = [];
  for (let word = words.shift(); word !== undefined; word = words.shift()) {
    if (!word.startsWith('-')) packages.push(word);
    else if (word.includes('=') || SWITCHES.test(word) || words[0]?.match(/^(-|\.\/)/) || !words[0])
      flags.push(word);
    else flags.push(`${word}=${words.shift()}`);
  }

  const skip = flags.findLast((flag) => /^--?skip=/.test(flag))?.replace(/^--?skip=/, '') ?? null;
  return { go, flags, buildFlags: flags.filter((flag) => BUILD_FLAG.test(flag)), packages, skip };
}
