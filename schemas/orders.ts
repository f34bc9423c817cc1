import { type Static, Type } from '@sinclair/typebox';
import { JobLimits } from './jobs.js';
import { OneOf, Tagged, Texts } from './parts.js';

/** What a person can tell a run. */
export const Order = Type.Union([
  Tagged('pause', {}),
  Tagged('resume', {}),
  Tagged('stop', { when: OneOf(['now', 'after_iteration']) }),
  Tagged('steer', { text: Type.String() }),
  Tagged('withdraw', { directive: Type.Integer() }),
  Tagged('limits', { limits: Type.Partial(JobLimits) }),
  Tagged('focus', { areas: Texts }),
  Tagged('cancel_team', { team: Type.String() }),
  Tagged('drop', { fp: Type.String() }),
  Tagged('approve', { hash: Type.String() }),
  Tagged('reject', { hash: Type.String(), feedback: Type.String() }),
]);
export type Order = Static<typeof Order>;

/** The orders that only the main job takes. */
export type ImproveOrder = Extract<Order, { type: 'focus' | 'cancel_team' | 'drop' }>;

/** A person's decision at a checkpoint. */
export type Decision = Extract<Order, { type: 'approve' | 'reject' }>;

export interface SentOrder {
  /** The same for each resend, so that the order is applied once. */
  id: string;
  source: string;
  order: Order;
}

/** Free text that reaches every agent call until it is withdrawn. */
export interface Directive {
  number: number;
  text: string;
}
