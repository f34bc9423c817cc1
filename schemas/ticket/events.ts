import { type Static, Type } from '@sinclair/typebox';
import { BlobRef, OneOf, OrNull, Tagged, Text, Texts } from '../parts.js';
import { Verdict } from '../verdict.js';

export const TicketStep = OneOf(['consult', 'research', 'develop', 'compile', 'gate', 'apply']);
export type TicketStep = Static<typeof TicketStep>;

/** What the researcher answers, and checkpoint 1 shows. */
export const Research = Type.Object({
  findings: Type.String({ minLength: 1, description: 'Markdown, citing its sources' }),
  plan: Type.String({ minLength: 1, description: 'Markdown' }),
});
export type Research = Static<typeof Research>;

/** The change that checkpoint 2 shows. */
export const Proposal = Type.Object({
  base: Text,
  commit: Text,
  summary: Text,
  files: Texts,
  diff: BlobRef,
  compile_command: OrNull(Text, { description: 'the check that it passed' }),
  old_compile_errors: Type.Optional(
    Type.String({
      description: 'the start of its output, if it fails as it did before the change',
    }),
  ),
  verdict: OrNull(Verdict, { description: 'null where the repo has no supported suite' }),
});
export type Proposal = Static<typeof Proposal>;

export const TICKET_EVENTS = [
  Tagged('step_entered', { step: TicketStep }),
  Tagged('researched', { research: Research }),
  Tagged('change_refused', { reason: Text }),
  Tagged('proposed', { proposal: Proposal }),
  Tagged('apply_refused', { reason: Text }),
  Tagged('applied', { files: Type.Integer() }),
] as const;
