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
});
export type LedgerEntry = Static<typeof LedgerEntry>;

export const Ledger = Type.Record(Type.String(), LedgerEntry);
export type Ledger = Static<typeof Ledger>;
