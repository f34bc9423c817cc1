/** What `read` returns, or the fallback if it throws. */
export function orElse<T>(read: () => T, fallback: T): T {
  try {
    return read();
  } catch {
    return fallback;
  }
}

export function jsonOrNull<T>(text: string): T | null {
  return orElse(() => JSON.parse(text), null);
}
