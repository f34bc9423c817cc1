import type { JournalEvent } from '../../schemas/events.js';

function compareText(a: string, b: string): number {
  return Number(a > b) - Number(a < b);
}

function compareEvents(a: JournalEvent, b: JournalEvent): number {
  if (a.at !== b.at) return compareText(a.at, b.at);
  const [workflowA = '', counterA] = a.id.split(/#(?=\d+$)/);
  const [workflowB = '', counterB] = b.id.split(/#(?=\d+$)/);
  return compareText(workflowA, workflowB) || Number(counterA) - Number(counterB);
}

/** Each event once, in an order that does not depend on the order of arrival. */
export function inOrder(events: Iterable<JournalEvent>): JournalEvent[] {
  const byId = new Map<string, JournalEvent>();
  for (const event of events) byId.set(event.id, event);
  return [...byId.values()].sort(compareEvents);
}
