import type { Verdict } from '../../schemas/verdict.js';
import { plain } from '../../system/text.js';
import { code, text } from '../../views/report/safe-markdown.js';

/** GitHub drops a job summary of over 1 MiB. */
const MOST_ITEMS = 50;
const LONGEST_OUTPUT = 20_000;

function headline({ proven, proof, flags }: Verdict): string {
  const word = !proven ? 'Not proven' : flags.length > 0 ? 'Proven, with flags' : 'Proven';
  return `${word} (${proof})`;
}

/** `name` formats an identifier, and `words` anything else that the change may have supplied. */
function sections(
  { flags, evidence }: Verdict,
  name: (id: string) => string = String,
  words: (sentence: string) => string = String,
): [title: string, items: string[]][] {
  const all = {
    Flags: flags.map(({ id, detail }) => `${name(id)}: ${words(detail)}`),
    Witnesses: evidence.witnesses.map(
      ({ test, red }) => `${name(test)} (without the change: ${words(red)})`,
    ),
    Evidence: evidence.summary.concat(evidence.notice ?? []).map((line) => words(line)),
    'Missing evidence': evidence.missing.map((line) => words(line)),
  };
  return Object.entries(all).filter(([, items]) => items.length > 0);
}

export function verdictText(verdict: Verdict): string {
  const lists = sections(verdict).map(([title, items]) => [`${title}:`, ...items].join('\n  '));
  return [`${headline(verdict)}. ${verdict.reason}`, ...lists].join('\n\n');
}

export function verdictMarkdown(verdict: Verdict): string {
  const [reason = '', ...rest] = plain(verdict.reason).slice(0, LONGEST_OUTPUT).split('\n');
  // An indented block has no fence that a test's output could close.
  const output = rest.map((line) => `    ${line}`).join('\n');
  const lists = sections(verdict, code, text).map(([title, items]) => {
    const more = items.length > MOST_ITEMS ? [`and ${items.length - MOST_ITEMS} more`] : [];
    return [`### ${title}\n`, ...items.slice(0, MOST_ITEMS), ...more].join('\n- ');
  });
  const blocks = [`## cih verify: ${headline(verdict)}`, text(reason, 4000), output, ...lists];
  return blocks.filter((block) => block.trim() !== '').join('\n\n');
}
