import type { EventOf, JournalEvent } from '../schemas/events.js';

/** How to put each type of event into words. */
export type EventTexts = { [T in JournalEvent['type']]?: (event: EventOf<T>) => string | null };

export function describeEvent(event: JournalEvent, texts: EventTexts): string | null {
  const describe = texts[event.type] as ((event: JournalEvent) => string | null) | undefined;
  return describe?.(event) ?? null;
}
