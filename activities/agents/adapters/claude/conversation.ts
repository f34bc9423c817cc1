import type { Cost } from '../../../../schemas/call.js';
import { toolUse } from '../../status-line.js';
import { parseObject } from '../last-object.js';
import { amount } from '../printed.js';

// The parts of `--output-format stream-json` that matter here.

export interface ResultEvent {
  type: 'result';
  subtype: string;
  /** An API failure still has the subtype `success`. */
  is_error: boolean;
  result?: string;
  errors?: string[];
  structured_output?: unknown;
  total_cost_usd?: number;
  api_error_status?: number | null;
}

interface LimitInfo {
  status: string;
  resetsAt?: number;
  isUsingOverage?: boolean;
}

type ClaudeEvent =
  | ResultEvent
  | { type: 'system'; apiKeySource?: string }
  | { type: 'rate_limit_event'; rate_limit_info?: LimitInfo }
  | { type: 'assistant'; error?: string; message?: { content?: Block[] } };

interface Block {
  text?: string;
  name?: string;
  input?: unknown;
}

/** What the CLI's events have shown so far. */
export class Conversation {
  result: ResultEvent | null = null;
  /** The CLI's word for the API error that ended the last turn. */
  error: string | null = null;
  /** The last answer that the model offered, which a capped call's result leaves out. */
  offered: unknown = null;
  /** Only a subscription reports its limits. */
  limit: LimitInfo | null = null;
  private hasApiKey = false;
  private usedOverage = false;

  /** Returns what the agent is doing now, if the line shows it. */
  read(line: string): string | null {
    const event = parseObject(line) as ClaudeEvent | null;

    switch (event?.type) {
      case 'system':
        if (event.apiKeySource) this.hasApiKey = event.apiKeySource !== 'none';
        break;
      case 'rate_limit_event':
        this.limit = event.rate_limit_info ?? this.limit;
        this.usedOverage ||= this.limit?.isUsingOverage === true;
        break;
      case 'assistant':
        this.error = event.error ?? null;
        this.offered = event.message?.content?.findLast?.(isAnswer)?.input ?? null;
        return statusOf(event.message?.content?.at?.(-1));
      case 'result':
        this.result ??= event;
    }
    return null;
  }

  cost(): Cost | null {
    const usd = amount(this.result?.total_cost_usd);
    if (usd === null) return null;
    const covered = this.limit !== null && !this.hasApiKey && !this.usedOverage;
    return { kind: covered ? 'estimated' : 'billed', usd };
  }
}

function statusOf(block: Block | undefined): string | null {
  return block?.name ? toolUse(block.name, block.input) : (block?.text ?? null);
}

function isAnswer(block: Block): boolean {
  return block.name === 'StructuredOutput';
}
