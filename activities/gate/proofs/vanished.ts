// A name that is moved, renamed or removed must have no users left.
import { flag } from '../../../rules/gate/flags.js';
import { refusal } from '../../../rules/gate/refusals.js';
import { listSome } from '../../../rules/text.js';
import { filesMatching } from '../../git/grep.js';
import { languageOf } from '../syntax/languages.js';
import type { ProofInput } from './prover.js';

const HISTORY = /(^|\/)(change(s|log)|history|news|release|whats-?new|upgrad|migrat)/i;

/** Refuses a use that is certain, and flags one that may be: a method's name, or a name in text. */
export async function checkVanishedNames({ suite, change, flags }: ProofInput): Promise<void> {
  const { dangling, vanished, vanishedMembers, foundImplicitly } = change.analysis;
  if (dangling.length > 0) {
    throw refusal(
      `Code still uses names that are gone: ${listSome(dangling, 10)}.`,
      'Keep them, or update every use.',
    );
  }

  const languages = change.files.flatMap(
    ({ path, analysis }) => (analysis && languageOf(path)) ?? [],
  );
  const isCode = (path: string): boolean => languages.some((one) => one === languageOf(path));
  const find = (patterns: string[]) =>
    filesMatching(suite.project, change.head, patterns, 'expressions');
  const escaped = (name: string): string => name.replace(/[^\w.]/g, '[$&]');
  const members: string[] = [];
  for (const name of new Set(vanishedMembers)) {
    const users = (await find([`[[:alnum:]_]*[."']${escaped(name)}`])).filter(isCode);
    if (users.length > 0) members.push(`.${name} in ${listSome(users, 3)}`);
  }

  // As an entry point or a page names it, without any folder above the package.
  const dotted = vanished
    .map((name) => name.split(/[./]/).slice(-2).map(escaped))
    .filter((parts) => parts.length > 1);
  const edited = new Set(
    change.files.filter(({ kind }) => kind === 'docs').map(({ path }) => path),
  );
  const texts = (await find(dotted.map((parts) => parts.join('[.:]'))))
    .filter((path) => !isCode(path) && !HISTORY.test(path) && !edited.has(path))
    .map((path) => `${path} names one of ${listSome(vanished, 3)}`);

  const implicit = foundImplicitly.map((name) => `${name} can be used without being named`);
  flags.push(...flag('still-referenced', [...members, ...texts, ...implicit]));
}
