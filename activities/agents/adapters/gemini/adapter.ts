import type { AgentSettings } from '../../../../schemas/agent-settings.js';
import { BadInput } from '../../../../schemas/errors.js';
import { priceList } from '../../pricing.js';
import { adapterOf, withModel } from '../vendor-cli.js';
import { eventReader } from './events.js';
import { loginKind } from './home.js';
import { GEMINI } from './invocation.js';

/** Google's Gemini CLI, in headless mode. */
export const gemini = adapterOf({ ...GEMINI, capped: false, checkLogin, eventReader });

const PAYERS: Record<string, string> = {
  'oauth-personal':
    "Your Google account's plan pays, so dollar figures are estimates at API prices.",
  'gemini-api-key': 'Your Gemini API key (GEMINI_API_KEY, or a saved one) pays for each call.',
  gateway: 'The service at GOOGLE_GEMINI_BASE_URL is paid for each call.',
};

async function checkLogin(settings: AgentSettings): Promise<string> {
  const login = await loginKind();
  if (!login) {
    throw new BadInput(
      'Gemini CLI is not logged in; run `gemini` once to log in, or set GEMINI_API_KEY',
    );
  }
  const payer = PAYERS[login] ?? `Your Google Cloud project (${login}) pays for each call.`;
  // Other names, such as `auto` and `flash`, stand for models that the CLI picks.
  const pricing = settings.model?.startsWith('gemini-')
    ? (await priceList(settings)).describe({ name: settings.model, vendor: 'google' })
    : 'It picks its models, and --budget-usd bounds only the calls whose models have a known price.';
  return `${withModel(GEMINI.name, settings.model)} ${payer} ${pricing}`;
}
