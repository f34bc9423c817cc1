import type { AgentSettings } from '../../../../schemas/agent-settings.js';
import { BadInput } from '../../../../schemas/errors.js';
import type { PricedModel } from '../../pricing.js';

interface Provider {
  protocol: 'messages' | 'responses' | 'chat';
  url?: string;
  /** Its variables are PREFIX_API_KEY and PREFIX_BASE_URL. By default, its name in capitals. */
  prefix?: string;
  /** A paid service needs a key, and its models have list prices under its name. */
  paid?: boolean;
  vendor?: string;
}

const PROVIDERS = new Map<string, Provider>([
  ['anthropic', { protocol: 'messages', url: 'https://api.anthropic.com', paid: true }],
  ['openai', { protocol: 'responses', url: 'https://api.openai.com/v1', paid: true }],
  ['openrouter', { protocol: 'chat', url: 'https://openrouter.ai/api/v1', paid: true }],
  ['ollama', { protocol: 'chat', url: 'http://127.0.0.1:11434/v1', vendor: 'none' }],
  ['compatible', { protocol: 'chat', prefix: 'OPENAI_COMPATIBLE' }],
]);

/** Where a model is reached, and with what. */
export interface Endpoint {
  protocol: Provider['protocol'];
  url: string;
  key: string | undefined;
  keyVariable: string;
  model: PricedModel;
}

/** Reads `PROVIDER/MODEL` and the provider's variables. Throws BadInput if one is missing. */
export function endpointOf({ model }: AgentSettings): Endpoint {
  const [, providerName = '', name] = /^([^/]+)\/(.+)$/.exec(model ?? '') ?? [];
  const provider = PROVIDERS.get(providerName);
  if (!model || !name || !provider) {
    throw new BadInput(
      `the api agent needs a model as PROVIDER/MODEL, and got ${model ?? 'none'}; the providers are ${[...PROVIDERS.keys()].join(', ')}`,
    );
  }

  const { protocol, paid, prefix = providerName.toUpperCase() } = provider;
  const vendor = paid ? providerName : provider.vendor;
  const keyVariable = `${prefix}_API_KEY`;
  const key = process.env[keyVariable] || undefined;
  if (!key && paid) throw new BadInput(`${model} needs a key; set ${keyVariable}`);

  const base = (process.env[`${prefix}_BASE_URL`] || provider.url || '').replace(/\/+$/, '');
  if (!/^https?:\/\//.test(base) || !URL.canParse(base)) {
    throw new BadInput(`${model} needs an address; set ${prefix}_BASE_URL to an http or https URL`);
  }
  // Anthropic's own tools take the address without its version.
  const url = protocol === 'messages' && !base.endsWith('/v1') ? `${base}/v1` : base;
  return { protocol, url, key, keyVariable, model: { name, vendor, alias: model } };
}
