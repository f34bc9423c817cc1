import type { AgentSettings } from '../../../../schemas/agent-settings.js';
import { BadInput } from '../../../../schemas/errors.js';
import type { Scope } from '../../../process/scope.js';
import { tailOf } from '../../excerpt.js';
import { priceList } from '../../pricing.js';
import { adapterOf, assertUsable, probe, withModel } from '../vendor-cli.js';
import { eventReader } from './events.js';
import { readHome } from './home.js';
import { CODEX, codexWith, launch } from './invocation.js';

/** OpenAI's Codex CLI, through `codex exec`. */
export const codex = adapterOf({ name: CODEX.name, capped: false, check, launch, eventReader });

async function check(settings: AgentSettings, scope: Scope): Promise<string> {
  await assertUsable(CODEX, () => probe(settings, codexWith('exec', '--help'), scope));

  const home = await readHome();
  const model = settings.model ?? home.model;
  const payer = await whoPays(settings, home.provider, scope);
  const pricing = model
    ? (await priceList(settings)).describe({ name: model })
    : 'It does not say which model it uses, so --budget-usd does not bound it until you name one.';
  return `${withModel(CODEX.name, { ...settings, model })} ${payer} ${pricing}`;
}

async function whoPays(
  settings: AgentSettings,
  provider: string | null,
  scope: Scope,
): Promise<string> {
  if (provider) return `The provider ${provider} in its config.toml is paid for each call.`;
  if (process.env.CODEX_API_KEY) return 'The API key in CODEX_API_KEY pays for each call.';

  const { exitCode, stdout, stderr } = await probe(settings, codexWith('login', 'status'), scope);
  const said = stdout + stderr;
  if (/not logged in/i.test(said)) {
    throw new BadInput(
      'Codex is not logged in; run `codex login`, or set CODEX_API_KEY (it does not read OPENAI_API_KEY)',
    );
  }
  if (exitCode !== 0) throw new BadInput(`\`codex login status\` fails: ${tailOf(said)}`);

  if (/ChatGPT/.test(said))
    return 'Your ChatGPT plan pays, so dollar figures are estimates at API prices.';
  if (/API key/.test(said)) return 'The API key from `codex login` pays for each call.';
  return 'It did not say which credential pays; see `codex login status`.';
}
