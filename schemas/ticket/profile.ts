import { type Static, Type } from '@sinclair/typebox';
import { Closed, NonEmptyText, OptionalText, OrNull } from '../parts.js';

const Variable = Type.String({ pattern: '^[A-Za-z_][A-Za-z0-9_]*$' });

/** It is stored in history, so a credential is only ever named by its variable. */
export const McpServer = Closed({
  name: Type.String({ pattern: '^[A-Za-z0-9][\\w.-]*$' }),
  url: OptionalText('its address, for streamable HTTP'),
  url_variable: OrNull(Variable, { default: null, description: 'may hold the address instead' }),
  url_query: Type.Record(Type.String(), Type.String(), {
    default: {},
    description: 'parameters that the address gets unless it has them',
  }),
  token_variable: OrNull(Variable, { default: null, description: 'holds a bearer token' }),
  command: OptionalText('a shell command, for stdio'),
  tool: OptionalText('picked from its list if not given'),
  arguments: Type.Record(Type.String(), Type.Unknown(), {
    default: {},
    description: 'for the tool; {title}, {text} and {domain} stand for those of the ticket',
  }),
  timeout_seconds: Type.Number({ exclusiveMinimum: 0, maximum: 3600, default: 60 }),
});
export type McpServer = Static<typeof McpServer>;

/** What the ticket job knows of one repo. */
export const Profile = Closed({
  name: Type.String({ minLength: 1, default: 'custom' }),
  domains: OrNull(Type.Array(NonEmptyText, { minItems: 1 }), {
    default: null,
    description: 'any domain is valid if not given',
  }),
  compile_command: OrNull(NonEmptyText, { default: null }),
  mcp_servers: Type.Array(McpServer, { default: [] }),
});
export type Profile = Static<typeof Profile>;
