import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { shellWord } from '../../rules/text.js';
import { BadInput } from '../../schemas/errors.js';
import { type McpServer, Profile } from '../../schemas/ticket/profile.js';
import { readIfPresent } from '../../system/files.js';
import { packageFile, realPath } from '../../system/paths.js';
import { repoFromEnv } from '../dot-env.js';
import { invalidFile, readYamlFile } from '../user-yaml.js';
import { serversIn, whyBadUrl } from './mcp-servers.js';

const BUNDLED = packageFile('profiles', 'cht.yaml');
const OPEN: Profile = { name: 'open', domains: null, compile_command: null, mcp_servers: [] };

function whyBadServer(server: McpServer, earlier: McpServer[]): string | null {
  const { name, url, command } = server;
  if (earlier.some((each) => each.name === name)) return `the server ${name} is listed twice`;
  if (url && command) return `the server ${name} has both a url and a command; keep one`;
  const why = url && whyBadUrl(url, 'name a variable with url_variable or token_variable');
  return why && `the url of ${name} ${why}`;
}

async function readProfile(path: string | null): Promise<Profile> {
  if (path === null) return OPEN;
  const { value: profile, lineOf } = await readYamlFile(path, Profile);
  const problems = profile.mcp_servers.flatMap((server, index, all) => {
    const message = whyBadServer(server, all.slice(0, index));
    return message ? [{ line: lineOf(['mcp_servers', index]), message }] : [];
  });
  if (problems.length > 0) throw invalidFile(path, problems);
  return profile;
}

async function isChtCore(repo: string, env: NodeJS.ProcessEnv): Promise<boolean> {
  const named = repoFromEnv(env);
  if (named && realPath(named) === realPath(repo)) return true;
  const manifest = await readIfPresent(join(repo, 'package.json')).catch(() => null);
  const hasParts = ['api', 'sentinel', 'webapp'].every((part) => existsSync(join(repo, part)));
  return hasParts && /"name"\s*:\s*"(medic|cht-core)"|medic\/cht-core/.test(manifest ?? '');
}

async function profilePath(
  repo: string,
  named: string | null,
  env: NodeJS.ProcessEnv,
): Promise<string | null> {
  if (named !== null) {
    if (named.toLowerCase() === 'cht') return BUNDLED;
    if (existsSync(named)) return named;
    throw new BadInput(`there is no profile "${named}"; give cht, or the path of a YAML file`);
  }
  const own = ['profile.yaml', 'profile.yml'].map((name) => join(repo, '.cih', name));
  return own.find((path) => existsSync(path)) ?? ((await isChtCore(repo, env)) ? BUNDLED : null);
}

/** The bundled command is for today's cht-core. In a repo without its projects it could only fail. */
function commandIn(repo: string, command: string | null): string | null {
  const projects = [...(command ?? '').matchAll(/ -p (\S+)/g)];
  return projects.every(([, path = '']) => existsSync(join(repo, path))) ? command : null;
}

/** The named profile, else the repo's own, else the bundled one for cht-core, else an open one. */
export async function profileFor(
  targetRepo: string,
  named: string | null,
  env: NodeJS.ProcessEnv,
): Promise<Profile> {
  const path = await profilePath(targetRepo, named, env);
  const profile = await readProfile(path);

  // Anyone may have written a repo's files, and a server's command runs outside the sandbox.
  const needsTrust = profile.mcp_servers.find((server) => server.command ?? server.token_variable);
  if (needsTrust && path !== null && named === null) {
    throw new BadInput(
      `${path} has the server ${needsTrust.name} ${needsTrust.command ? 'run a command' : 'get a token'}; if you trust it, give --profile ${shellWord(path)}`,
    );
  }
  const { compile_command: command, mcp_servers: servers } = profile;
  return {
    ...profile,
    compile_command: path === BUNDLED ? commandIn(targetRepo, command) : command,
    mcp_servers: serversIn(env, servers),
  };
}

/** The part of that profile that is needed to check a ticket. */
export async function domainsFor(
  targetRepo: string,
  named: string | null,
  env: NodeJS.ProcessEnv,
): Promise<Pick<Profile, 'name' | 'domains'>> {
  const { name, domains } = await readProfile(await profilePath(targetRepo, named, env));
  return { name, domains };
}
