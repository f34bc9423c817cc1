import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { configHome, homeFolder } from '../../system/paths.js';
import { type Environment, without } from '../process/environment.js';
import { isKeyOf } from './accounts.js';
import { gitCredentialFiles } from './git-credentials.js';
import { payingClouds } from './paying-clouds.js';
import { looksSecret } from './secrets.js';

const PUSH_VARIABLES = [
  /^SSH_(AUTH_SOCK|AGENT_PID|ASKPASS)$/,
  /^(GH|GITHUB|GITLAB|GLAB|GL|BITBUCKET|GITEA|FORGEJO|CODEBERG|AZURE_DEVOPS|HOMEBREW_GITHUB)_(.*_)?(TOKEN|PAT|PASSWORD|SECRET|KEY)$/,
  /^(CI_JOB_TOKEN|CI_JOB_JWT.*|CI_REPOSITORY_URL|CI_(DEPLOY|REGISTRY)_PASSWORD|SYSTEM_ACCESSTOKEN)$/,
  /^ACTIONS_.*_TOKEN$/,
  /^CARGO_REGISTR(Y|IES_.*)_TOKEN$/,
  /^TEMPORAL_/,
];

const MODEL_VENDOR =
  /^(ANTHROPIC|CLAUDE|OPENAI|AZURE_OPENAI|CODEX|GEMINI|OPENROUTER|LITELLM|OLLAMA|MISTRAL|GROQ|DEEPSEEK|XAI|COHERE|TOGETHER(AI)?|FIREWORKS|PERPLEXITY|CEREBRAS|MOONSHOT|DASHSCOPE|COPILOT|OPENCODE|GOOSE|CURSOR|AIDER|LLM|AI_GATEWAY)_/;
const MODEL_VARIABLE =
  /^(GOOGLE_(GENERATIVE_AI_)?API_KEY|AZURE_API_KEY|AWS_BEARER_TOKEN_BEDROCK|ANTHROPIC_CUSTOM_HEADERS|CLAUDE_CONFIG_DIR|CODEX_HOME|GEMINI_CLI_HOME)$/;

const IN_HOME = [
  ...['.ssh', '.gnupg', '.netrc', '.git-credentials', '.git-credential-cache', '.gcm'],
  ...['.cache/git/credential', '.local/share/keyrings', '.password-store', '.1password'],
  ...['.docker', '.colima', '.orbstack/run', '.rd/docker.sock'],
  'Library/Application Support/temporalio',
];
const IN_CONFIG = ['git/credentials', 'gh', 'hub', 'glab-cli', 'tea', 'temporalio'];

/** Whatever listens on these would act for the caller, outside the sandbox. */
const SERVICES = [
  ...['/var/run/docker.sock', '/run/docker.sock', '/run/docker', '/run/containerd', '/run/podman'],
  ...['/run/user', '/run/dbus', '/run/systemd/private', '/run/screen'],
];

const MODEL_LOGINS = [
  ...['.claude', '.claude.json', '.codex', '.gemini', '.aider.conf.yml', '.copilot'],
  ...['.config/anthropic', '.config/github-copilot', '.local/share/opencode', 'Library/Keychains'],
  '.config/goose/secrets.yaml',
];

/** Removes the variables that could push, or reach the cluster. */
export function forAgents(env: Environment): Environment {
  return without(env, (name) => PUSH_VARIABLES.some((pattern) => pattern.test(name)));
}

/** Removes the model keys too. */
export function forTests(env: Environment): Environment {
  const clouds = [...payingClouds(env)];
  const isModelKey = (name: string): boolean =>
    (MODEL_VENDOR.test(name) && looksSecret(name)) ||
    MODEL_VARIABLE.test(name) ||
    clouds.some((cloud) => isKeyOf(cloud, name));
  return without(forAgents(env), isModelKey);
}

/** Files and sockets that no agent and no test may reach. */
export function credentialPaths(env: Environment, target?: string): (string | undefined)[] {
  const home = homeFolder(env);
  const config = configHome(env);
  const temporal = Object.keys(env).filter((name) => /^TEMPORAL_.*(KEY|KEY_PATH|FILE)$/.test(name));
  const named = ['SSH_AUTH_SOCK', 'GH_CONFIG_DIR', 'GLAB_CONFIG_DIR', 'GNUPGHOME', ...temporal];

  return [
    ...IN_HOME.map((path) => join(home, path)),
    ...IN_CONFIG.map((path) => join(config, path)),
    ...gitCredentialFiles(home, config, target),
    ...SERVICES,
    ...named.map((name) => env[name]).filter((path) => path && existsSync(path)),
    /^unix:\/\/(.+)/.exec(env.DOCKER_HOST ?? '')?.[1],
    env.TMUX?.split(',')[0],
  ];
}

/** Where the vendors' CLIs keep their logins, which tests may not read. */
export function modelLoginPaths(env: Environment): (string | undefined)[] {
  return [
    ...MODEL_LOGINS.map((path) => join(homeFolder(env), path)),
    env.CLAUDE_CONFIG_DIR,
    env.CODEX_HOME,
    env.COPILOT_HOME,
    env.XDG_DATA_HOME && join(env.XDG_DATA_HOME, 'opencode'),
    env.GEMINI_CLI_HOME && join(env.GEMINI_CLI_HOME, '.gemini'),
  ];
}
