import type { IssueRef, Repo } from '../../schemas/memory/work.js';
import { withoutCode } from '../markdown.js';

const NAME = String.raw`\w[\w.-]{0,99}/[\w.-]{1,100}`;
const ADDRESS = String.raw`https?://[\w.:-]+/${NAME}(?:/-)?/issues/`;
const REFERENCE = String.raw`(?:${ADDRESS}|${NAME}#|(?<![\w&])#|\bGH-)[1-9]\d{0,8}\b`;
const LINKED = String.raw`[<[]?${REFERENCE}[>\]]?`;
const VERB = String.raw`(?<!(?:not|n't|partially|partly) )\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?)`;

const CLOSING = new RegExp(
  String.raw`${VERB}[*_:]{0,3}[ \t]{0,4}(?:issues? )?${LINKED}(?:(?:,? and |, ?| & )${LINKED})*`,
  'gi',
);
const IN_SCOPE = new RegExp(String.raw`^\w+\([^)\n]*${REFERENCE}[^)\n]*\)!?:`, 'gi');
const IN_TITLE = new RegExp(String.raw`^\[?${REFERENCE}|\bissue ${REFERENCE}`, 'gi');
const ALONE = new RegExp(`^(?:[*_]*issue[*_:]* +)?${LINKED}[ .]*$`, 'gim');

/** Reads `owner/name`, or a git remote's address; null for a local path. */
export function repoNamed(text: string, defaultHost: string): Repo | null {
  const remote = /^(?:[a-z+]+:\/\/)?(?:[^/]*@)?([\w.-]+)(?::\d+\/|[:/])(.+\/.+)$/.exec(text);
  const [host = defaultHost, path = text] = remote?.slice(1) ?? [];
  const [, owner, name] = /^(\w[\w./-]*)\/([\w.-]+?)(?:\.git)?\/?$/.exec(path) ?? [];
  const isInvalid = !/^\w/.test(host) || /(^|\/)\.+(\/|$)/.test(path);
  return owner && name && !isInvalid ? { host, owner, name } : null;
}

export function addressOf({ host, owner, name }: Repo): string {
  return `https://${host}/${owner}/${name}`;
}

export function fullName({ owner, name }: Repo): string {
  return `${owner}/${name}`;
}

export function refName({ repo, number }: IssueRef): string {
  return `${repo ? fullName(repo) : ''}#${number}`;
}

export function readReference(text: string, own: Repo | null): IssueRef {
  const number = Number(/\d+$/.exec(text)?.[0]);
  const repoPart = text.replace(/((\/-)?\/issues\/|#|^GH-)\d+$/i, '');
  const repo = repoNamed(repoPart, own?.host ?? 'github.com');
  const isOwn = repo && own && fullName(repo).toLowerCase() === fullName(own).toLowerCase();
  return { repo: isOwn ? null : repo, number };
}

/** Each once, with the repo's own issues before those of others. */
export function unique(refs: IssueRef[]): IssueRef[] {
  const once = [...new Map(refs.map((ref) => [refName(ref).toLowerCase(), ref])).values()];
  return once.toSorted((a, b) => Number(a.repo !== null) - Number(b.repo !== null));
}

interface References {
  /** Issues that the work says it resolves. */
  closing: IssueRef[];
  /** Issues that it names as its subject, with no verb. A mention in passing is neither. */
  implied: IssueRef[];
}

export function referencesIn(title: string, body: string, own: Repo | null): References {
  const found = (pattern: RegExp, text: string): IssueRef[] =>
    // A link's text may say `#5` for an issue of any repo, so its address counts.
    (text.replace(/\[[^\]\n]{0,100}\]\((http[^)\s]{0,300})\)/g, '$1').match(pattern) ?? [])
      .flatMap((phrase) => phrase.match(new RegExp(REFERENCE, 'gi')) ?? [])
      .map((reference) => readReference(reference, own));

  const bodyText = withoutCode(body);
  return {
    closing: unique([...found(IN_SCOPE, title), ...found(CLOSING, `${title}\n${bodyText}`)]),
    implied: unique([...found(IN_TITLE, title), ...found(ALONE, bodyText)]),
  };
}
