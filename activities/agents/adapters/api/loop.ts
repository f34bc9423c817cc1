import { jsonSchema, type ModelMessage, type ToolResultPart, type ToolSet } from 'ai';
import type { Cost } from '../../../../schemas/call.js';
import { awakeTimer } from '../../../process/awake-timer.js';
import type { Scope } from '../../../process/scope.js';
import type { AgentOutcome, AgentRequest, Reply } from '../../adapter.js';
import { checkAnswer } from '../../answer.js';
import { type PriceList, priceList } from '../../pricing.js';
import { toolUse } from '../../status-line.js';
import { outcomeOfCut, outcomeOfMessage } from '../outcomes.js';
import { trimContext } from './context.js';
import type { Endpoint } from './endpoint.js';
import { readFailure } from './failure.js';
import { type ModelReply, type ToolCall, takeTurn } from './model.js';
import { ANSWER, type Tool, toolsFor } from './tools.js';

export const MOST_TURNS = 100;

const ANSWER_RETRIES = 2;
const LAST_TURN = 'This is your last turn. Give your answer now.';

/** Lets a model work with tools until it answers, or meets a limit. */
export async function runToolLoop(
  endpoint: Endpoint,
  request: AgentRequest,
  scope: Scope,
): Promise<Reply> {
  const loop = new Loop(endpoint, request, scope, await priceList(request.settings));
  return { ...(await loop.run()), cost: loop.cost() };
}

class Loop {
  private readonly cut = new AbortController();
  private readonly signal: AbortSignal;
  private readonly tools: Map<string, Tool>;
  private readonly messages: ModelMessage[];
  private badAnswers = 0;
  private usd = 0;
  private unpricedTurns = 0;

  constructor(
    private readonly endpoint: Endpoint,
    private readonly request: AgentRequest,
    scope: Scope,
    private readonly prices: PriceList,
  ) {
    this.signal = AbortSignal.any([scope.signal, this.cut.signal]);
    this.tools = toolsFor(request, { ...scope, signal: this.signal });
    this.messages = [{ role: 'user', content: request.prompt }];
  }

  cost(): Cost {
    const unknown = this.unpricedTurns > 0 && this.usd === 0;
    return unknown ? { kind: 'unpriced' } : { kind: 'billed', usd: this.usd };
  }

  async run(): Promise<AgentOutcome> {
    const timeout = awakeTimer(this.request.settings.agent_timeout, () =>
      this.cut.abort('timeout'),
    );
    try {
      for (let turn = 1; turn <= MOST_TURNS; turn++) {
        const outcome = await this.step(turn === MOST_TURNS);
        if (outcome) return outcome;
      }
      return { kind: 'invalid', detail: `no answer came in ${MOST_TURNS} turns` };
    } finally {
      timeout.cancel();
    }
  }

  private async step(last: boolean): Promise<AgentOutcome | null> {
    if (this.usd >= this.request.budgetUsd) return { kind: 'capped' };
    if (last) this.messages.push({ role: 'user', content: LAST_TURN });
    // The prompt has bounds of its own.
    if (!trimContext(this.messages) && this.messages.length > 1) {
      return { kind: 'invalid', detail: 'no answer came before the conversation grew too long' };
    }

    const turn = await this.nextTurn();
    if ('kind' in turn) return turn;
    if (turn.calls.length === 0 || !turn.message) return outcomeOfMessage(turn.text);

    const results: ToolResultPart[] = [];
    for (const call of turn.calls) {
      if (this.isFinal(call)) return { kind: 'answered', answer: call.input };
      results.push(await this.use(call));
      if (this.signal.aborted) return this.cutShort();
    }
    this.messages.push(turn.message, { role: 'tool', content: results });
    return null;
  }

  /** A bad answer is sent back here, which costs far less than a new call; but not for ever. */
  private isFinal({ name, input }: ToolCall): boolean {
    if (name !== ANSWER) return false;
    return checkAnswer(this.request.role, input).valid || ++this.badAnswers > ANSWER_RETRIES;
  }

  /** Asks the model for its next turn, and pays for it. */
  private async nextTurn(): Promise<ModelReply | AgentOutcome> {
    const { settings } = this.request;
    const idle = awakeTimer(settings.agent_idle_timeout, () => this.cut.abort('idle'));
    const conversation = { messages: this.messages, tools: this.offered() };
    try {
      const turn = await takeTurn(this.endpoint, conversation, this.signal, idle.restart);
      const usd = turn.tokens && this.prices.request(this.endpoint.model, turn.tokens);
      if (usd === null) this.unpricedTurns++;
      this.usd += usd ?? 0;

      const { text, calls, tokens } = turn;
      this.request.transcribe(JSON.stringify({ text, calls, tokens, usd }));
      this.request.show(text);
      return turn;
    } catch (error) {
      return this.signal.aborted ? this.cutShort() : readFailure(`${settings.model}`, error);
    } finally {
      idle.cancel();
    }
  }

  private offered(): ToolSet {
    const entries = [...this.tools].map(([name, { description, schema }]) => [
      name,
      // Strict mode would refuse the optional keys.
      { description, inputSchema: jsonSchema(schema), strict: false },
    ]);
    return Object.fromEntries(entries);
  }

  private async use({ id, name, input }: ToolCall): Promise<ToolResultPart> {
    this.request.show(toolUse(name, input));
    const value = (await this.tools.get(name)?.use(input)) ?? `Error: you have no tool ${name}`;
    this.request.transcribe(JSON.stringify({ call: id, result: value }));
    return { type: 'tool-result', toolCallId: id, toolName: name, output: { type: 'text', value } };
  }

  private cutShort(): AgentOutcome {
    const why = this.cut.signal.aborted ? this.cut.signal.reason : 'aborted';
    return outcomeOfCut(`${this.request.settings.model}`, why, this.request);
  }
}
