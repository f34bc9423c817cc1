import { RawValue } from '@temporalio/common';
import { ApplicationFailure, CancellationScope, condition, setHandler } from '@temporalio/workflow';
import type { Order, SentOrder } from '../../schemas/orders.js';
import { UNSIGNED } from '../../schemas/unsigned.js';
import { type LiveStatus, orderUpdate, statusQuery } from '../messages.js';
import type { JobExecution } from './job-execution.js';

const ORDERS_REMEMBERED = 500;

/** Accepts orders as soon as the workflow starts, and applies them once the run is open. */
export class Steering {
  execution: JobExecution | null = null;
  /** Set once the run has decided to end. */
  closed = false;

  constructor() {
    setHandler(orderUpdate, (sent) => CancellationScope.nonCancellable(() => this.take(sent)), {
      description: 'Pause, resume, stop or steer the run, or decide at its checkpoint',
      validator: (sent) => this.validate(sent),
    });
    setHandler(statusQuery, () => unsigned(this.execution && liveStatus(this.execution)), {
      description: 'Where the run stands; null until its config is checked',
    });
  }

  private validate(sent: SentOrder): void {
    const { execution } = this;
    if (execution?.state.recentOrders.includes(sent?.id)) return;
    if (this.closed) throw ApplicationFailure.nonRetryable('the run is ending', 'Ending');

    const isValid = typeof sent?.id === 'string' && typeof sent.source === 'string';
    const reason = isValid
      ? execution?.whyRefused(sent.order)
      : "an order needs an id, a source and, on the embedded server, the state folder's signature";
    if (reason) throw ApplicationFailure.nonRetryable(reason, 'Refused');
  }

  private async take(sent: SentOrder): Promise<string> {
    if (!this.execution) await condition(() => this.execution !== null || this.closed);
    this.validate(sent);
    const execution = this.execution as JobExecution;
    const { state } = execution;

    // Temporal forgets an update's id at each continue-as-new, so the run remembers it.
    if (state.recentOrders.includes(sent.id)) return 'The run had this order already.';
    state.recentOrders = [...state.recentOrders, sent.id].slice(-ORDERS_REMEMBERED);

    state.ordersTaken++;
    const outcome = apply(execution, sent.order);
    execution.recordForRun({ type: 'steered', source: sent.source, order: sent.order, outcome });
    await execution.recorder.flush();
    return outcome;
  }
}

function unsigned<T>(value: T): RawValue<T> {
  const raw = new RawValue(value);
  raw.payload.metadata = { ...raw.payload.metadata, [UNSIGNED]: Uint8Array.of(1) };
  return raw;
}

function liveStatus({ state, details: board, activeChildren: atWork }: JobExecution): LiveStatus {
  const { run, iteration, head, spend, wait } = state;
  return {
    run_id: run.id,
    state_dir: run.config.state_dir,
    iteration,
    stage: board.stage,
    branch: run.branch,
    head,
    spend_usd: spend.usd,
    budget_usd: run.config.budget_usd,
    teams_at_work: atWork,
    wait,
  };
}

function apply(execution: JobExecution, order: Order): string {
  const { state, scheduler } = execution;

  switch (order.type) {
    case 'pause':
      scheduler.pause();
      return 'Paused: running calls finish, and no new one starts.';
    case 'resume':
      scheduler.resume();
      return 'Resumed.';
    case 'stop':
      if (state.stop !== 'now') state.stop = order.when;
      return state.stop === 'now' ? 'Stopping now.' : 'Stopping after this iteration.';
    case 'steer':
      state.directives.push({ number: ++state.directivesGiven, text: order.text });
      return `Directive ${state.directivesGiven} reaches every later agent call.`;
    case 'withdraw':
      state.directives = state.directives.filter(({ number }) => number !== order.directive);
      return `Directive ${order.directive} is withdrawn.`;
    case 'limits': {
      execution.reconfigure(order.limits);
      state.starved = false;
      const changes = Object.entries(order.limits).map(
        ([key, value]) => `${key} ${value}${key === 'max_duration' && value ? ' s' : ''}`,
      );
      return `New limits: ${changes.join(', ')}.`;
    }
    case 'approve':
    case 'reject':
      scheduler.decide(order);
      return `${order.type === 'approve' ? 'Approved' : 'Rejected'} ${order.hash}.`;
    default:
      return execution.applyJobOrder(order);
  }
}
