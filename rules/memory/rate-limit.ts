export interface HttpReply {
  status: number;
  /** By their names in lower case. */
  headers: Record<string, string>;
  body: string;
}

const LEAST_BACKOFF_SECONDS = 60;

/** Seconds to wait, as GitHub's docs give them, after a failed request; null if no limit was hit. */
export function rateLimitWait(reply: HttpReply, retries: number, nowMs: number): number | null {
  const { status, headers, body } = reply;
  // GraphQL reports its limits with a status of 200.
  if (![200, 403, 429].includes(status)) return null;

  const retryAfter = Number.parseInt(headers['retry-after'] ?? '', 10);
  if (retryAfter >= 0) return retryAfter;

  const reset = Number.parseInt(headers['x-ratelimit-reset'] ?? '', 10);
  if (headers['x-ratelimit-remaining'] === '0' && reset > 0) {
    // The reset is by GitHub's clock, which this machine's may not match.
    const now = Date.parse(headers.date ?? '') || nowMs;
    return Math.max(1, Math.ceil(reset - now / 1000));
  }
  const limited = status === 429 || /rate limit|abuse detection/i.test(body);
  return limited ? LEAST_BACKOFF_SECONDS * 2 ** retries : null;
}
