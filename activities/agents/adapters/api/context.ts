import type { ModelMessage, ToolResultPart } from 'ai';

/** About 90,000 tokens. */
export const LARGEST_CONTEXT = 320_000;

const DROPPED = {
  type: 'text',
  value: '[Dropped to save room. Ask again if you need it.]',
} as const;

function sizeOf(value: unknown): number {
  return JSON.stringify(value).length;
}

/** Drops the oldest tools' results from a conversation that is too long. False if it stays so. */
export function trimContext(messages: ModelMessage[]): boolean {
  let size = sizeOf(messages);
  if (size <= LARGEST_CONTEXT) return true;

  const results = messages
    .flatMap((message) => (message.role === 'tool' ? message.content : []))
    .filter((part): part is ToolResultPart => part.type === 'tool-result');

  // Much is dropped at once, since each change invalidates the vendor's cache.
  for (const result of results.slice(0, -1)) {
    if (size <= LARGEST_CONTEXT / 2) break;
    size -= sizeOf(result.output) - sizeOf(DROPPED);
    result.output = DROPPED;
  }
  return size <= LARGEST_CONTEXT;
}
