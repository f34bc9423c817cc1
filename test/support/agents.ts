import { dirname } from 'node:path';
import { onTestFinished } from 'vitest';
import { CODEX } from '../../activities/agents/adapters/codex/invocation.js';
import { GEMINI } from '../../activities/agents/adapters/gemini/invocation.js';
import type { ImproveConfig } from '../../schemas/improve/config.js';
import { cacheHome } from '../../system/paths.js';
import { claudeEnvironment, installClaude } from './claude.js';
import { answer, type ModelTurn, startModelApi, turns } from './model-api.js';
import { setEnvironment } from './sandbox.js';
import { scratch, writeFiles } from './scratch.js';
import { installCli, pathWith } from './vendor-cli.js';

/** An agent that calls a model, as the tests set it up and script it. */
export interface MockedAgent {
  settings: Pick<ImproveConfig, 'agent' | 'model'>;
  install(): Promise<boolean>;
  /** A whole environment: the mock's address, an empty home and a dummy key. */
  environment(apiUrl: string): Record<string, string | undefined>;
  runs(command: string): ModelTurn;
  answers(answer: object): ModelTurn;
}

const asText = (given: object) => ({ text: `Here it is: ${JSON.stringify(given)}` });

/** The mock is the proxy too, so that whatever else a CLI may try to reach is refused. */
function homeWith(apiUrl: string, files: Record<string, string>) {
  const home = scratch();
  writeFiles(home, files);
  return { HOME: home, XDG_RUNTIME_DIR: home, HTTPS_PROXY: apiUrl, NO_PROXY: '127.0.0.1' };
}

export function codexConfig(apiUrl: string) {
  return `model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false

[model_providers.mock]
name = "mock"
base_url = "${apiUrl}/v1"
env_key = "CODEX_API_KEY"
request_max_retries = 0
stream_max_retries = 0
`;
}

const GEMINI_SETTINGS = JSON.stringify({
  general: { enableAutoUpdate: false, enableAutoUpdateNotification: false, maxAttempts: 1 },
  privacy: { usageStatisticsEnabled: false },
  telemetry: { enabled: false },
  security: { auth: { selectedType: 'gemini-api-key' } },
});

export const claude: MockedAgent = {
  settings: { agent: 'claude', model: null },
  install: installClaude,
  environment: claudeEnvironment,
  runs: (command) => ({ tool: 'Bash', input: { command } }),
  answers: answer,
};

export const codex: MockedAgent = {
  settings: { agent: 'codex', model: 'gpt-5' },
  install: () => installCli(CODEX),
  environment: (apiUrl) => ({
    ...homeWith(apiUrl, { '.codex/config.toml': codexConfig(apiUrl) }),
    PATH: pathWith(CODEX),
    CODEX_API_KEY: 'dummy',
  }),
  runs: (cmd) => ({ tool: 'exec_command', input: { cmd } }),
  answers: asText,
};

export const gemini: MockedAgent = {
  settings: { agent: 'gemini', model: 'gemini-2.5-pro' },
  install: () => installCli(GEMINI),
  environment: (apiUrl) => ({
    ...homeWith(apiUrl, { '.gemini/settings.json': GEMINI_SETTINGS }),
    PATH: pathWith(GEMINI),
    GOOGLE_GEMINI_BASE_URL: apiUrl,
    GEMINI_API_KEY: 'dummy',
  }),
  runs: (command) => ({ tool: 'run_shell_command', input: { command } }),
  answers: asText,
};

export const api: MockedAgent = {
  settings: { agent: 'api', model: 'anthropic/claude-sonnet-4-5' },
  install: async () => true,
  environment: (apiUrl) => ({
    PATH: process.env.PATH,
    HOME: scratch(),
    ANTHROPIC_BASE_URL: apiUrl,
    ANTHROPIC_API_KEY: 'dummy',
    OPENAI_BASE_URL: `${apiUrl}/v1`,
    OPENAI_API_KEY: 'dummy',
    OPENAI_COMPATIBLE_BASE_URL: `${apiUrl}/v1`,
  }),
  runs: (command) => ({ tool: 'run', input: { command } }),
  answers: (input) => ({ tool: 'answer', input }),
};

/** The changes to this process's environment that leave only the given variables, and cih's cache. */
export function onlyVariables(variables: Record<string, string | undefined>) {
  const unset = Object.fromEntries(Object.keys(process.env).map((name) => [name, undefined]));
  return { ...unset, XDG_CACHE_HOME: dirname(cacheHome()), ...variables };
}

/** Starts the mock, and replaces this process's whole environment with one that points to it. */
export async function mockModel(agent: MockedAgent, ...script: ModelTurn[]) {
  const mock = await startModelApi(turns(...script));
  onTestFinished(mock.close);
  setEnvironment(onlyVariables(agent.environment(mock.url)));
  return mock;
}
