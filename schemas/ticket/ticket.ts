import { type Static, Type } from '@sinclair/typebox';
import { NonEmptyText, OneOf, Texts } from '../parts.js';

export const TicketType = OneOf(['bug', 'feature', 'improvement']);
export const TicketPriority = OneOf(['high', 'medium', 'low']);

/** Each section is Markdown, and empty if the ticket has none. */
export const Ticket = Type.Object({
  title: NonEmptyText,
  type: TicketType,
  priority: TicketPriority,
  domain: NonEmptyText,
  description: NonEmptyText,
  technical_context: Type.String(),
  requirements: Type.String(),
  acceptance_criteria: Type.String(),
  constraints: Type.String(),
  references: Type.String(),
  /** The paths that it mentions, which need not exist. */
  files: Texts,
  /** All that follows the front matter, with the sections that have no key here. */
  text: Type.String(),
});
export type Ticket = Static<typeof Ticket>;
