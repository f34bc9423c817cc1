import { expect, it } from 'vitest';
import { claude, whoPays } from '../../../../../activities/agents/adapters/claude/adapter.js';
import { configWith } from '../../../../support/agent-call.js';

it.each([
  [400, 'You have reached your specified API usage limits', { cause: 'billing' }],
  [402, 'Payment required', { cause: 'billing' }],
  [500, 'Out of order', { kind: 'unreachable' }],
  [400, 'Ended along with the worker', { kind: 'interrupted' }],
  [null, 'All done.', { kind: 'invalid' }],
  [null, '{"summary": "done"}', { kind: 'answered' }],
])('reads a result that a killed worker left: %s, %s', async (status, result, ending) => {
  const event = { type: 'result', is_error: !!status, api_error_status: status, result };
  const stdout = `${JSON.stringify({ ...event, total_cost_usd: 0.5 })}\n`;

  const reply = await claude.recover?.(stdout, { settings: configWith({}), role: 'executor' });

  expect(reply).toMatchObject({ ...ending, cost: { usd: 0.5 } });
});

it('names a bearer token that the CLI takes for a login', () => {
  expect(whoPays({ authMethod: 'oauth_token' }, true)).toContain('ANTHROPIC_AUTH_TOKEN pays');
});
