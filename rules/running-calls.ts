import type { Role } from '../schemas/answers.js';
import type { ReservationRequest, RunningCall } from './budget.js';

export interface PermitRequest {
  caller: string;
  key: string;
  role: Role;
  /** What its calls are priced under, if not the role. */
  priceKey?: string;
  /** The agent can cost nothing, so the budget does not apply. */
  free?: boolean;
}

type ActiveCall = RunningCall & Pick<PermitRequest, 'caller' | 'free'>;

/** Which callers are active, which calls are running, and whose changes have money set aside for a review. */
export class RunningCalls {
  private readonly callers = new Set<string>();
  private readonly calls = new Map<string, ActiveCall>();
  private readonly owedReview = new Set<string>();

  /** `reviewsChanges` is false in a job whose executor has no reviewer. */
  constructor(private readonly reviewsChanges: boolean) {}

  get size(): number {
    return this.calls.size;
  }

  hasCaller(caller: string): boolean {
    return this.callers.has(caller);
  }

  join(caller: string): void {
    this.callers.add(caller);
  }

  /** Frees whatever the caller still holds. */
  leave(caller: string): void {
    this.callers.delete(caller);
    this.owedReview.delete(caller);
    for (const [key, call] of this.calls) if (call.caller === caller) this.calls.delete(key);
  }

  /** A caller that asks for its executor again has had its change refused, and is owed nothing. */
  releaseReviewOnRetry({ caller, role }: PermitRequest): void {
    if (this.needsReview(role)) this.owedReview.delete(caller);
  }

  requestOf({ role, priceKey = role }: PermitRequest, capped: boolean): ReservationRequest {
    return {
      priceKey,
      capped,
      running: [...this.calls.values()],
      callers: this.callers.size,
      reviewsOwed: this.owedReview.size,
      needsReview: this.needsReview(role),
    };
  }

  start({ caller, key, role, priceKey = role, free }: PermitRequest, usd: number): void {
    this.calls.set(key, { caller, priceKey, free, usd });
    if (this.needsReview(role)) this.owedReview.add(caller);
    else this.owedReview.delete(caller);
  }

  /** Undefined if no such call is running. */
  finish(key: string): ActiveCall | undefined {
    const call = this.calls.get(key);
    this.calls.delete(key);
    return call;
  }

  private needsReview(role: Role): boolean {
    return this.reviewsChanges && role === 'executor';
  }
}
