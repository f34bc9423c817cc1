import { expect, it } from 'vitest';
import { priceList } from '../../../activities/agents/pricing.js';
import { configWith } from '../../support/agent-call.js';

const tokens = { input: 1_000_000, output: 100_000, cacheRead: 500_000, cacheWrite: 0 };
const pricesWith = (...model_prices: string[]) => priceList(configWith({ model_prices }));

it("takes the user's price before the list's, with cached tokens at their own rate if given", async () => {
  const prices = await pricesWith('gpt-5=2,10', ' other = 2, 10, .5');

  expect(prices.request({ name: 'gpt-5' }, tokens)).toBe(3);
  expect(prices.request({ name: 'other' }, tokens)).toBe(2.25);
});

it('does not price many small requests as one long one', async () => {
  const prices = await pricesWith();
  const model = { name: 'gemini-2.5-pro', vendor: 'google' };

  expect(prices.total(model, tokens)).toBeCloseTo(0.625 + 0.0625 + 1);
  expect(prices.request(model, tokens)).toBeCloseTo(1.25 + 0.125 + 1.5);
});

it.each(['gpt-5', 'gpt-5=1', 'gpt-5=1,', 'gpt-5=-1,2', '=1,2', 'gpt-5=1,2,3,4'])(
  'refuses the price %s',
  async (entry) => {
    await expect(pricesWith(entry)).rejects.toThrow('MODEL=INPUT,OUTPUT');
  },
);
