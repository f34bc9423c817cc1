import { BadInput } from '../../schemas/errors.js';
import { McpServer } from '../../schemas/ticket/profile.js';
import { check } from '../../schemas/validate.js';
import { valueIn } from '../dot-env.js';
import { credentialsIn, isHttpUrl } from './mcp-address.js';

/** The variables that give a server's address with any profile. */
const WELL_KNOWN = { docs: 'MCP_SERVER_URL', 'code-context': 'DEEPWIKI_MCP_URL' };
const FORMS = "NAME=URL, NAME=COMMAND or 'NAME=$VARIABLE'";

function serverWith(given: Partial<McpServer>): McpServer {
  const checked = check(McpServer, given);
  if (checked.valid) return checked.value;
  throw new BadInput(`--mcp-server: ${checked.problems.join('; ')}`);
}

/** Why an address may not be stored, or null. It is never quoted, as it may hold a key. */
export function whyBadUrl(url: string, wayOut: string): string | null {
  if (!isHttpUrl(url)) return 'must be an http or https URL';
  const canStore = credentialsIn(new URL(url)).length === 0;
  return canStore ? null : `seems to hold a credential, which the run would store; ${wayOut}`;
}

export function serverFromFlag(flag: string): McpServer {
  const [, name, address] = /^\s*([A-Za-z0-9][\w.-]*)\s*=\s*(\S.*?)\s*$/s.exec(flag) ?? [];
  if (!name || !address) throw new BadInput(`--mcp-server takes ${FORMS}`);

  const variable = /^\$([A-Za-z_]\w*)$/.exec(address)?.[1];
  if (variable) return serverWith({ name, url_variable: variable });
  if (!/^(\w+:\/\/|[\w.-]+:\d+(\/|$))/.test(address)) return serverWith({ name, command: address });

  const why = whyBadUrl(address, `put it in a variable, and give '${name}=$VARIABLE'`);
  if (why) throw new BadInput(`the address in --mcp-server ${name} ${why}`);
  return serverWith({ name, url: address });
}

/** An address with a credential in it stays in its variable, and is read when it is used. */
function withEnvAddress(server: McpServer, env: NodeJS.ProcessEnv): McpServer {
  const url = server.url_variable && valueIn(env, server.url_variable);
  if (!url) return server;
  if (!isHttpUrl(url)) throw new BadInput(`${server.url_variable} must be an http or https URL`);
  const canStore = credentialsIn(new URL(url)).length === 0;
  return { ...server, command: null, url: canStore ? url : null };
}

/** The servers with the addresses that the environment gives them, and those that it adds. */
export function serversIn(env: NodeJS.ProcessEnv, listed: McpServer[]): McpServer[] {
  let servers = listed;
  for (const [name, variable] of Object.entries(WELL_KNOWN)) {
    if (!valueIn(env, variable) || servers.some((each) => each.url_variable === variable)) continue;
    const own = servers.find((each) => each.name === name);
    const server = serverWith({ ...own, name, url_variable: variable });
    servers = own ? servers.map((each) => (each === own ? server : each)) : [...servers, server];
  }
  return servers.map((server) => withEnvAddress(server, env));
}

/** A flag adds a server, or changes its address. A token is never sent to the new address. */
export function withServerFlags(servers: McpServer[], flags: string[]): McpServer[] {
  const byName = new Map(servers.map((server) => [server.name, server]));
  for (const given of flags.map(serverFromFlag)) {
    const { name, url, url_variable, command, token_variable } = given;
    byName.set(name, { ...given, ...byName.get(name), url, url_variable, command, token_variable });
  }
  return [...byName.values()];
}
