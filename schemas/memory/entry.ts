import { type Static, Type } from '@sinclair/typebox';
import { NonEmptyText, OrNull, Texts } from '../parts.js';
import { Category } from './distilled.js';

/** An entry's front matter. Keys that it does not know are allowed. */
export const EntryHeader = Type.Object({
  id: NonEmptyText,
  category: Category,
  domain: NonEmptyText,
  subDomain: Type.Optional(Type.String()),
  /** Null only for distilled history that names no number; the address, if no host is known. */
  issueNumber: OrNull(Type.Integer({ minimum: 1 })),
  issueUrl: OrNull(NonEmptyText),
  title: NonEmptyText,
  lastUpdated: NonEmptyText,
  summary: NonEmptyText,
  services: Texts,
  techStack: Texts,
  /** The pull requests and commits that it was made from. */
  distilledFrom: Type.Optional(Texts),
  /** The agent that wrote it, or `none`. */
  distilledBy: Type.Optional(Type.String()),
});
export type EntryHeader = Static<typeof EntryHeader>;

export const HEADINGS = [
  'Problem',
  'Root Cause',
  'Solution',
  'Code Patterns',
  'Design Choices',
  'Related Files',
  'Testing',
  'Related Issues',
] as const;
export type EntryHeading = (typeof HEADINGS)[number];

/** The domain of a draft or a ticket for which nothing names one. */
export const UNKNOWN_DOMAIN = 'unknown';

/** Fills a section for which a draft's sources had nothing. */
export const NOT_STATED = 'Not stated.';

/** Each is Markdown, and empty if the entry has none. */
export type EntrySections = Record<EntryHeading, string>;

export interface MemoryEntry {
  path: string;
  header: EntryHeader;
  sections: EntrySections;
  /** The paths under Related Files. */
  files: string[];
}
