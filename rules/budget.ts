import type { Role } from '../schemas/answers.js';
import type { CallOutcome, Cost } from '../schemas/call.js';
import type { Config } from '../schemas/config.js';
import type { OptimizeConfig } from '../schemas/optimize/config.js';
import type { Spend } from '../schemas/run-state.js';
import { addDollars } from './money.js';

const TEAM_ROLES: Role[] = ['planner', 'plan-reviewer', 'executor', 'execution-reviewer'];

/** An agent that stops at its reservation loses the call's work, so it gets room to spare. */
const HEADROOM = 4;

export type Budget = Pick<Config, 'budget_usd' | 'max_unpriced_calls'> &
  Partial<Pick<Config, 'max_iterations' | 'max_teams_per_iteration'>> &
  Partial<Pick<OptimizeConfig, 'coder_budget_usd' | 'coders'>>;

export const NOTHING_SPENT: Spend = { usd: 0, dearest: {}, unpricedCalls: 0 };

export type Reservation =
  | { kind: 'granted'; usd: number }
  /** Not now, but running calls may leave enough. */
  | { kind: 'later' }
  | { kind: 'refused' };

export interface Request {
  role: Role;
  capped: boolean;
  /** The reservations of the calls that are running. */
  outstanding: number[];
  /** How many callers are at work, this one included. */
  callers: number;
}

/** By default, twice the calls that the run makes if no work is ever refused. */
function unpricedCallLimit(budget: Budget): number {
  const { coders, max_teams_per_iteration: teams = 0, max_iterations = 0 } = budget;
  const perIteration = coders?.length ?? 1 + TEAM_ROLES.length * teams;
  return budget.max_unpriced_calls ?? Math.max(200, 2 * perIteration * max_iterations);
}

/** Coders are the only role of their job, so their budget is a second bound on all of it. */
function ceiling({ budget_usd, coder_budget_usd }: Budget): number {
  return Math.min(budget_usd, coder_budget_usd ?? budget_usd);
}

/** The role's dearest call; before its first, any role's; before any, null. */
function dearest(spend: Spend, role: Role): number | null {
  const known = Object.values(spend.dearest);
  return spend.dearest[role] ?? (known.length > 0 ? Math.max(...known) : null);
}

function callsLeft(budget: Budget, spend: Spend): number {
  if (spend.unpricedCalls === 0) return Number.POSITIVE_INFINITY;
  return unpricedCallLimit(budget) - spend.unpricedCalls;
}

export function reserve(budget: Budget, spend: Spend, request: Request): Reservation {
  const { role, capped, outstanding, callers } = request;
  const free = addDollars(ceiling(budget), -spend.usd, -addDollars(...outstanding));
  const least = dearest(spend, role);

  const affordable = least === null ? free > 0 : free >= least;
  if (!affordable || callsLeft(budget, spend) <= outstanding.length) {
    return { kind: outstanding.length > 0 ? 'later' : 'refused' };
  }

  const tenth = ceiling(budget) / 10;
  const wanted = capped ? Math.max(HEADROOM * (least ?? 0), tenth) : (least ?? Math.min(tenth, 1));
  const share = free / Math.max(1, callers - outstanding.length);
  return { kind: 'granted', usd: addDollars(Math.max(least ?? 0, Math.min(wanted, share))) };
}

/** Whether a call could start if no other were running. */
export function canAfford(budget: Budget, spend: Spend, role: Role): boolean {
  const alone = { role, capped: false, outstanding: [], callers: 1 };
  return reserve(budget, spend, alone).kind !== 'refused';
}

export function charge(cost: Cost, reservedUsd: number): number {
  if (cost.kind === 'unpriced') return 0;
  return cost.kind === 'lost' ? reservedUsd : addDollars(cost.usd);
}

export interface Settlement {
  role: Role;
  outcome: CallOutcome['kind'];
  cost: Cost;
  reservedUsd: number;
}

export function settle(spend: Spend, { role, outcome, cost, reservedUsd }: Settlement): Spend {
  const usd = charge(cost, reservedUsd);
  // A call that was cut short can show that a role is dear, but not that it is cheap.
  const ranToEnd = outcome === 'answered' || outcome === 'invalid';
  const telling = cost.kind !== 'lost' && (ranToEnd || usd > (dearest(spend, role) ?? 0));
  const raised = { ...spend.dearest, [role]: Math.max(usd, spend.dearest[role] ?? 0) };

  return {
    usd: addDollars(spend.usd, usd),
    dearest: telling ? raised : spend.dearest,
    unpricedCalls: spend.unpricedCalls + Number(cost.kind === 'unpriced'),
  };
}

/** How many more teams the budget can be expected to finish, beside the calls already owed. */
export function affordableTeams(budget: Budget, spend: Spend, owed: Role[] = []): number {
  const price = (roles: Role[]): number =>
    addDollars(...roles.map((role) => dearest(spend, role) ?? 0));

  const free = addDollars(budget.budget_usd, -spend.usd, -price(owed));
  const team = price(TEAM_ROLES);
  const byMoney = team === 0 ? Number.POSITIVE_INFINITY : Math.floor(free / team + 1e-9);
  const byCalls = Math.floor((callsLeft(budget, spend) - owed.length) / TEAM_ROLES.length);
  return free < 0 ? 0 : Math.max(0, Math.min(byMoney, byCalls));
}

export function whyStarved(budget: Budget, spend: Spend): string {
  if (callsLeft(budget, spend) < TEAM_ROLES.length) {
    const limit = unpricedCallLimit(budget);
    return `${spend.unpricedCalls} of ${limit} calls without a reported cost are used; cih resume goes on with a higher --max-unpriced-calls.`;
  }
  const flag = ceiling(budget) < budget.budget_usd ? '--coder-budget-usd' : '--budget-usd';
  return `$${spend.usd.toFixed(2)} of $${ceiling(budget).toFixed(2)} is spent, and the rest does not cover the next step; cih resume goes on with a higher ${flag}.`;
}
