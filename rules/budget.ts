import type { Role } from '../schemas/answers.js';
import type { CallOutcome, Cost } from '../schemas/call.js';
import type { ImproveConfig } from '../schemas/improve/config.js';
import type { OptimizeConfig } from '../schemas/optimize/config.js';
import type { Spend } from '../schemas/run-state.js';
import { dearestCall, highestPrice, likelyPrice } from './call-prices.js';
import { addDollars } from './money.js';

// A call starts only if the budget covers the running calls at their highest prices. So whatever
// the calls turn out to cost, only one of them can pass it.

const REVIEWER: Role = 'execution-reviewer';
export const TEAM_ROLES: Role[] = ['planner', 'plan-reviewer', 'executor', REVIEWER];

/** An agent that stops at its reservation must be started again, so it reserves more than it is likely to need. */
const HEADROOM = 4;

export type Budget = Pick<ImproveConfig, 'budget_usd' | 'max_unpriced_calls'> &
  Partial<Pick<ImproveConfig, 'max_iterations' | 'max_teams_per_iteration' | 'role_agents'>> &
  Partial<Pick<OptimizeConfig, 'coder_budget_usd' | 'coders'>>;

export const NOTHING_SPENT: Spend = { usd: 0, dearest: {}, unpricedCalls: 0 };

export type Reservation =
  | { kind: 'granted'; usd: number }
  /** Not now, but running calls may leave enough. */
  | { kind: 'later' }
  | { kind: 'refused' };

export interface RunningCall {
  priceKey: string;
  /** Its reservation. */
  usd: number;
}

export interface ReservationRequest {
  priceKey: string;
  capped: boolean;
  running: RunningCall[];
  /** How many callers are active, this one included. */
  callers: number;
  /** The changes that are being made or proven, and so are owed a review. */
  reviewsOwed?: number;
  /** This call makes a change that will need a review. */
  needsReview?: boolean;
}

/** By default, twice the calls that the run makes if no work is ever refused. */
function unpricedCallLimit(budget: Budget): number {
  const { coders, max_teams_per_iteration: teams = 0, max_iterations = 0 } = budget;
  const perIteration = coders?.length ?? 1 + TEAM_ROLES.length * teams;
  return budget.max_unpriced_calls ?? Math.max(200, 2 * perIteration * max_iterations);
}

/** Coders are the only role of their job, so their budget is a second bound on all of it. */
export function ceiling({ budget_usd, coder_budget_usd }: Budget): number {
  return Math.min(budget_usd, coder_budget_usd ?? budget_usd);
}

export function callsLeft(budget: Budget, spend: Spend): number {
  if (spend.unpricedCalls === 0) return Number.POSITIVE_INFINITY;
  return unpricedCallLimit(budget) - spend.unpricedCalls;
}

function highest(budget: Budget, spend: Spend, priceKey: string): number {
  return highestPrice(spend, priceKey, !budget.coders && !budget.role_agents?.length);
}

/** What a call reserves: its likely price, and more if it is capped and its share of `free` allows. */
export function grant(
  budget: Budget,
  spend: Spend,
  request: ReservationRequest,
  free: number,
): Reservation {
  const { priceKey, capped, running, callers } = request;
  const likely = likelyPrice(spend, priceKey);
  const tenth = ceiling(budget) / 10;
  const wanted = capped
    ? Math.max(HEADROOM * (likely ?? 0), tenth)
    : (likely ?? Math.min(tenth, 1));
  const share = free / Math.max(1, callers - running.length);
  return { kind: 'granted', usd: addDollars(Math.max(likely ?? 0, Math.min(wanted, share))) };
}

/** A review's money was set aside, so it starts if the budget is still passed by one call at most. */
function coversReview(budget: Budget, spend: Spend, left: number): boolean {
  const afterwards = addDollars(left, -highest(budget, spend, REVIEWER));
  return left > 0 || addDollars(afterwards, dearestCall(spend)) >= 0;
}

function coversCall(
  budget: Budget,
  spend: Spend,
  request: ReservationRequest,
  free: number,
): boolean {
  const { priceKey, reviewsOwed } = request;
  // A call that may pass the budget would take the money of the reviews that others are owed.
  const price = reviewsOwed ? highest(budget, spend, priceKey) : likelyPrice(spend, priceKey);
  return price === null ? free > 0 : free >= addDollars(price);
}

/** Before the first call has ended, any of them may turn out to report no cost. */
function callsAllowed(budget: Budget, spend: Spend): number {
  const isFirst = Object.keys(spend.dearest).length === 0 && spend.unpricedCalls === 0;
  return isFirst ? Math.max(1, unpricedCallLimit(budget)) : callsLeft(budget, spend);
}

export function reserve(budget: Budget, spend: Spend, request: ReservationRequest): Reservation {
  const { priceKey, running, reviewsOwed = 0, needsReview = false } = request;
  const isReview = priceKey === REVIEWER;
  const reviews = reviewsOwed + Number(needsReview);

  const held = running.map((call) => Math.max(call.usd, highest(budget, spend, call.priceKey)));
  const left = addDollars(ceiling(budget), -spend.usd, -addDollars(...held));
  const free = addDollars(left, -reviews * (likelyPrice(spend, REVIEWER) ?? 0));

  const covered = isReview
    ? coversReview(budget, spend, left)
    : coversCall(budget, spend, request, free);
  const calls = running.length + 1 + (isReview ? 0 : reviews);
  if (covered && calls <= callsAllowed(budget, spend)) return grant(budget, spend, request, free);
  return { kind: running.length > 0 || (reviewsOwed > 0 && !isReview) ? 'later' : 'refused' };
}

/** Whether a call could start if no other were running. */
export function canAfford(budget: Budget, spend: Spend, role: Role): boolean {
  const alone = { priceKey: role, capped: false, running: [], callers: 1 };
  return reserve(budget, spend, alone).kind !== 'refused';
}

export function charge(cost: Cost, reservedUsd: number): number {
  if (cost.kind === 'unpriced') return 0;
  return cost.kind === 'lost' ? reservedUsd : addDollars(cost.usd);
}

export interface Settlement {
  outcome: CallOutcome['kind'];
  cost: Cost;
  reservedUsd: number;
}

export function settle(spend: Spend, priceKey: string, settlement: Settlement): Spend {
  const { outcome, cost, reservedUsd } = settlement;
  const usd = charge(cost, reservedUsd);
  const totals = {
    usd: addDollars(spend.usd, usd),
    unpricedCalls: spend.unpricedCalls + Number(cost.kind === 'unpriced'),
  };

  // A call that was cut short can show that a role is expensive, but not that it is cheap.
  const ranToEnd = outcome === 'answered' || outcome === 'invalid';
  const showsPrice =
    cost.kind !== 'lost' && (ranToEnd || usd > (likelyPrice(spend, priceKey) ?? 0));
  if (!showsPrice) return { ...spend, ...totals };

  const before = spend.dearest[priceKey];
  const others = (spend.unsure ?? []).filter((key) => key !== priceKey);
  const wasSure = before !== undefined && !spend.unsure?.includes(priceKey);
  // An agent that does report costs may lose one report, so one call without proves nothing.
  const isSure = ranToEnd && (cost.kind !== 'unpriced' || before !== undefined);
  return {
    ...totals,
    dearest: { ...spend.dearest, [priceKey]: Math.max(usd, before ?? 0) },
    unsure: isSure || wasSure ? others : [...others, priceKey],
  };
}

/** How many more teams, each with these `calls`, the budget would finish at likely prices, beside those owed. */
export function likelyTeams(
  budget: Budget,
  spend: Spend,
  owed: Role[],
  calls: Role[],
  extra = 0,
): number {
  const price = (roles: Role[]): number =>
    addDollars(...roles.map((role) => likelyPrice(spend, role) ?? 0));

  const free = addDollars(budget.budget_usd, -spend.usd, -price(owed));
  const team = price(calls) + extra;
  const byMoney = team === 0 ? Number.POSITIVE_INFINITY : Math.floor(free / team + 1e-9);
  const byCalls = Math.floor((callsLeft(budget, spend) - owed.length) / calls.length);
  return free < 0 ? 0 : Math.max(0, Math.min(byMoney, byCalls));
}

/**
 * How many more teams to start at once. Until an executor's price is known, all teams but one must be
 * covered at the highest. So a tight budget pays for one whole change, and not for several plans.
 */
export function affordableTeams(
  budget: Budget,
  spend: Spend,
  owed: Role[] = [],
  calls = TEAM_ROLES,
): number {
  const likely = likelyTeams(budget, spend, owed, calls);
  if (spend.dearest.executor !== undefined) return likely;

  const risk = highest(budget, spend, 'executor') - (likelyPrice(spend, 'executor') ?? 0);
  const first = { ...budget, budget_usd: budget.budget_usd + (owed.length === 0 ? risk : 0) };
  return Math.min(likely, likelyTeams(first, spend, owed, calls, risk));
}

/** How many audits the budget should cover, each with a team for what it finds. */
export function affordableAudits(budget: Budget, spend: Spend): number {
  const calls: Role[] = ['high-planner', ...TEAM_ROLES];
  const byMoney =
    likelyPrice(spend, 'high-planner') === null
      ? Math.floor(budget.budget_usd / highest(budget, spend, 'high-planner'))
      : likelyTeams(budget, spend, [], calls);
  const byCalls = Math.floor(callsAllowed(budget, spend) / calls.length);
  return Math.min(byMoney, byCalls, Number.MAX_SAFE_INTEGER);
}

export function whyOutOfMoney(budget: Budget, spend: Spend): string {
  if (callsLeft(budget, spend) < TEAM_ROLES.length) {
    const limit = unpricedCallLimit(budget);
    return `${spend.unpricedCalls} of ${limit} calls without a reported cost are used; cih resume goes on with a higher --max-unpriced-calls.`;
  }
  const flag = ceiling(budget) < budget.budget_usd ? '--coder-budget-usd' : '--budget-usd';
  return `$${spend.usd.toFixed(2)} of $${ceiling(budget).toFixed(2)} is spent, and the rest does not cover the next step; cih resume goes on with a higher ${flag}.`;
}
