import { type Static, Type } from '@sinclair/typebox';
import { OneOf, OrNull } from '../parts.js';
import { Opportunity } from './answers.js';

export const LedgerEntry = Type.Object({
  fp: Type.String(),
  ...Opportunity.properties,
  state: OneOf(['open', 'cooldown', 'merged', 'expired']),
  attempt_count: Type.Integer({ minimum: 0 }),
  cooldown_until: OrNull(Type.Integer()),
  failures: Type.Array(Type.String(), { description: 'why each attempt failed' }),
  passed_over: Type.Optional(
    Type.Integer({ minimum: 0, description: 'iterations in which it could have had a team' }),
  ),
  issue: Type.Optional(
    Type.Object({
      ref: Type.String({ description: 'the issue that it stands for, such as #12' }),
      form: Type.String({ description: "a hash of the issue's text" }),
    }),
  ),
});
export type LedgerEntry = Static<typeof LedgerEntry>;

export const Ledger = Type.Record(Type.String(), LedgerEntry);
export type Ledger = Static<typeof Ledger>;
