import { existsSync } from 'node:fs';
import { Type } from '@sinclair/typebox';
import { closest, distance } from 'fastest-levenshtein';
import { sectionsOf } from '../../rules/markdown.js';
import { hasContent, pathsIn, ticketSections } from '../../rules/ticket/body.js';
import { BadInput } from '../../schemas/errors.js';
import { OneOf } from '../../schemas/parts.js';
import type { Profile } from '../../schemas/ticket/profile.js';
import { type Ticket, TicketPriority, TicketType } from '../../schemas/ticket/ticket.js';
import { readUserText } from '../user-file.js';
import {
  checkYaml,
  frontMatter,
  invalidFile,
  type LineProblem,
  type YamlProblem,
} from '../user-yaml.js';

export const LARGEST_KIB = 64;
/** By the schema keyword that a field breaks. */
const CAUSES: Record<string, string> = {
  required: 'is missing',
  type: 'is not text',
  pattern: 'is empty',
};

export type CheckedTicket =
  { valid: true; ticket: Ticket; warnings: string[] } | { valid: false; problems: LineProblem[] };

type Domains = Pick<Profile, 'domains'>;

function fieldsFor({ domains }: Domains) {
  const text = Type.String({ pattern: '\\S' });
  return Type.Object({
    title: text,
    type: TicketType,
    priority: TicketPriority,
    domain: domains ? OneOf(domains) : text,
  });
}

function allowed(key: string, profile: Domains): string {
  const fields: Record<string, Record<string, unknown>> = fieldsFor(profile).properties;
  const words = fields[key]?.enum;
  return Array.isArray(words) ? `one of ${words.join(', ')}` : 'some text';
}

/** Says what to give instead. A value of the wrong type breaks two rules, and the last is kept. */
function fieldProblems(problems: YamlProblem[], profile: Domains): LineProblem[] {
  const byKey = problems.map(({ line, path: [key] = [], keyword = '', message }, index) => {
    const cause = CAUSES[keyword];
    const reworded = key && cause && `${key} ${cause}; give ${allowed(key, profile)}`;
    return [key ?? index, { line, message: reworded || message }] as const;
  });
  return [...new Map(byKey).values()];
}

/** A ticket may hold a tracker's keys too, so only a near miss of a missing key is a problem. */
function keyTypos(parts: { yaml: string; firstLine: number }, profile: Domains): LineProblem[] {
  const given = checkYaml(parts.yaml, Type.Object({}), parts);
  if (!given.valid) return [];

  const keys = Object.keys(given.value).map((key) => key.trim().toLowerCase());
  const known = Object.keys(fieldsFor(profile).properties);
  return keys.flatMap((key) => {
    const nearest = closest(key, known);
    if (keys.includes(nearest) || distance(key, nearest) > 2) return [];
    const message = `${key} is not a known key (the nearest is ${nearest})`;
    return { line: given.lineOf([key]), message };
  });
}

function refused(message: string): CheckedTicket {
  return { valid: false, problems: [{ line: 1, message }] };
}

function warningsFor(ticket: Ticket, yaml: string, otherKeys: string[]): string[] {
  const hasGoal = [ticket.requirements, ticket.acceptance_criteria].some(hasContent);
  const isCut = /^title\s*:\s*[^\s"'].*\s#\S/im.test(yaml);
  return [
    ...otherKeys.map((key) => `the key ${key} is not used`),
    ...(isCut ? ['the title ends before its "#", which starts a comment; put it in quotes'] : []),
    ...(hasGoal ? [] : ['there are no requirements or acceptance criteria to judge the work by']),
  ];
}

export function checkText(text: string, profile: Domains): CheckedTicket {
  if (Buffer.byteLength(text) > LARGEST_KIB * 1024) {
    return refused(`the ticket is over ${LARGEST_KIB} KiB; put long logs in files, and name those`);
  }
  const parts = frontMatter(text);
  if (!parts) {
    const keys = Object.keys(fieldsFor(profile).properties);
    const wanted = keys.map((key) => `${key} (${allowed(key, profile)})`).join(', ');
    return refused(`the ticket must start with front matter between two "---" lines: ${wanted}`);
  }

  const fields = checkYaml(parts.yaml, fieldsFor(profile), parts);
  const problems = fields.valid
    ? []
    : [...fieldProblems(fields.problems, profile), ...keyTypos(parts, profile)];
  const sections = ticketSections(parts.body);
  if (sections.description === '') {
    const heading = sectionsOf(parts.body).find((each) => /^description/i.test(each.heading));
    const message =
      'the description is missing; say what is wrong or wanted, below the front matter';
    problems.push({ line: parts.bodyLine + (heading?.line ?? -1), message });
  }
  if (!fields.valid || problems.length > 0) return { valid: false, problems };

  const { title, type, priority, domain, ...others } = fields.value;
  const ticket = {
    title: title.replace(/\s+/g, ' ').trim(),
    type,
    priority,
    domain: domain.trim(),
    ...sections,
    files: pathsIn(`${title}\n${parts.body}`),
    text: parts.body.trim(),
  };
  return { valid: true, ticket, warnings: warningsFor(ticket, parts.yaml, Object.keys(others)) };
}

/** Whether this names a GitHub issue. A file of that name wins. */
export function namesIssue(given: string): boolean {
  return (
    /^([\w.-]+\/[\w.-]+#|#)?\d+$|^https?:\/\/|\/issues\/\d+$/.test(given) && !existsSync(given)
  );
}

/** All that is wrong with a ticket. A file that cannot be read is one such problem. */
export async function checkTicket(path: string, profile: Domains): Promise<CheckedTicket> {
  try {
    return checkText(await readUserText(path), profile);
  } catch (error) {
    if (error instanceof BadInput) return refused(error.message);
    throw error;
  }
}

/** Throws BadInput that lists the problems. */
export async function readTicket(
  path: string,
  profile: Domains,
): Promise<{ ticket: Ticket; warnings: string[] }> {
  const checked = await checkTicket(path, profile);
  if (checked.valid) return checked;
  throw invalidFile(path, checked.problems);
}
