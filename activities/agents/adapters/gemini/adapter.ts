import type { AgentSettings } from '../../../../schemas/agent-settings.js';
import { BadInput } from '../../../../schemas/errors.js';
import type { Scope } from '../../../process/scope.js';
import { priceList } from '../../pricing.js';
import { adapterOf, assertUsable, probe, withModel } from '../vendor-cli.js';
import { eventReader } from './events.js';
import { loginKind } from './home.js';
import { GEMINI, geminiWith, launch } from './invocation.js';

/** Google's Gemini CLI, in headless mode. */
export const gemini = adapterOf({ name: GEMINI.name, capped: false, check, launch, eventReader });

const PAYERS: Record<string, string> = {
  'oauth-personal':
    "Your Google account's plan pays, so dollar figures are estimates at API prices.",
  'gemini-api-key': 'Your Gemini API key (GEMINI_API_KEY, or a saved one) pays for each call.',
  gateway: 'The service at GOOGLE_GEMINI_BASE_URL is paid for each call.',
};

async function check(settings: AgentSettings, scope: Scope): Promise<string> {
  await assertUsable(GEMINI, () => probe(settings, geminiWith('--help'), scope));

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
  return `${withModel(GEMINI.name, settings)} ${payer} ${pricing}`;
}
