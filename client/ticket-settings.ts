import {
  type EnvSettings,
  loadDotEnv,
  settingsFromEnv,
  typosInDotEnv,
  valueIn,
} from '../config/dot-env.js';
import { normalized } from '../config/settings.js';
import { withServerFlags } from '../config/ticket/mcp-servers.js';
import { profileFor } from '../config/ticket/profile.js';
import { checkText, namesIssue, readTicket } from '../config/ticket/ticket-file.js';
import { invalidFile } from '../config/user-yaml.js';
import { BadInput } from '../schemas/errors.js';
import type { TicketConfig } from '../schemas/ticket/config.js';
import { realPath } from '../system/paths.js';
import { oneLine } from '../system/text.js';
import type { GivenSettings } from './options.js';
import { currentRepo } from './runs.js';

export interface TicketChoices {
  until: TicketConfig['until'];
  /** `cht`, or a profile's file. */
  profile?: string | undefined;
  /** Each is NAME=URL or NAME=COMMAND. */
  servers?: string[] | undefined;
  say?(line: string): void;
}

type Say = TicketChoices['say'];
type Surroundings = Awaited<ReturnType<typeof surroundings>>;

const AGENT_KEYS = ['agent', 'agent_command', 'acp_command', 'recording'];

function fromEnvironment(
  env: NodeJS.ProcessEnv,
  saved: object,
  overrides: GivenSettings,
): EnvSettings {
  const namesAgent = AGENT_KEYS.some((key) => key in overrides);
  // A key in `.env` with no provider beside it is there to be used.
  const provider =
    valueIn(env, 'LLM_PROVIDER') ?? ('ANTHROPIC_API_KEY' in saved ? 'anthropic' : undefined);
  return settingsFromEnv({ ...env, LLM_PROVIDER: namesAgent ? undefined : provider });
}

/** The repo, its profile, and what this folder's `.env` sets. */
async function surroundings(choices: Omit<TicketChoices, 'until'>, overrides: GivenSettings) {
  for (const typo of await typosInDotEnv('.')) choices.say?.(typo);
  const env = { ...process.env };
  const saved = await loadDotEnv('.', env);

  const settings = {
    target_repo: currentRepo(),
    ...fromEnvironment(env, saved, overrides),
    ...overrides,
  };
  if (typeof settings.target_repo !== 'string') throw new BadInput('target_repo must be a path');
  const profile = await profileFor(settings.target_repo, choices.profile ?? null, env);
  return { settings, profile, hasEnvFile: Object.keys(saved).length > 0 };
}

/** The text of a ticket's file, drafted from a GitHub issue, and that issue's address. */
export async function issueAsTicket(
  issue: string,
  choices: Omit<TicketChoices, 'until'>,
  overrides: GivenSettings,
): Promise<{ url: string; text: string }> {
  return draft(issue, await surroundings(choices, overrides), choices.say);
}

async function draft(issue: string, { settings, profile }: Surroundings, say?: Say) {
  const { target_repo, memory_dir }: GivenSettings = settings;
  const memoryDir = typeof memory_dir === 'string' ? memory_dir : null;
  const place = { repo: String(target_repo), memoryDir, domains: profile.domains };
  const drafted = await (await import('./issue-ticket.js')).draftTicket(issue, place);
  for (const note of drafted.notes) say?.(`${drafted.url}: ${note}`);
  return drafted;
}

async function ticketFrom(source: string, around: Surroundings, say?: Say) {
  if (!namesIssue(source)) {
    const { ticket, warnings } = await readTicket(source, around.profile);
    for (const warning of warnings) say?.(`${source}: ${warning}`);
    return { ticket, ticket_file: realPath(source) };
  }

  const { url, text } = await draft(source, around, say);
  // Its domain may be unknown, whatever the profile lists.
  const checked = checkText(text, { domains: null });
  if (!checked.valid) throw invalidFile(url, checked.problems);
  const { title, type, priority, domain } = checked.ticket;
  say?.(`${url}: ${oneLine(title)} (${type}, ${priority} priority, domain ${domain})`);
  return { ticket: checked.ticket, ticket_file: url };
}

/** A ticket's file or issue, its repo's profile and this folder's `.env`, as the settings of a run. */
export async function ticketSettings(
  source: string,
  choices: TicketChoices,
  overrides: GivenSettings,
): Promise<GivenSettings> {
  const around = await surroundings(choices, overrides);
  const { settings, profile, hasEnvFile } = around;

  return normalized({
    ...(profile.compile_command && { compile_command: profile.compile_command }),
    ...settings,
    job: 'ticket',
    until: choices.until,
    env_file: hasEnvFile ? `${realPath('.')}/.env` : null,
    mcp_servers: withServerFlags(profile.mcp_servers, choices.servers ?? []),
    ...(await ticketFrom(source, around, choices.say)),
  });
}
