import { type Static, Type } from '@sinclair/typebox';
import { AgentSettings } from '../agent-settings.js';
import { ImproveConfig, SpendingLimits } from '../improve/config.js';
import { Closed, Count, OneOf, OptionalText } from '../parts.js';
import { SuiteSettings } from '../suite.js';
import { McpServer } from './profile.js';
import { Ticket } from './ticket.js';

/** What `cih ticket research` and `full` take as flags. */
export const TicketFlags = Type.Object({
  target_repo: Type.String({ minLength: 1, description: 'the repo that the ticket is about' }),
  state_dir: ImproveConfig.properties.state_dir,
  compile_command: OptionalText("the check that a change must pass; the profile's, or detected"),
  compile_retries: Count(0, 3, 'new tries after a change that does not compile'),
  ...SpendingLimits.properties,
  ...Type.Pick(ImproveConfig, ['memory_dir', 'report']).properties,
  ...AgentSettings.properties,
  ...Type.Omit(SuiteSettings, ['bench_command', 'max_parallel_suites']).properties,
});

export const TicketConfig = Closed({
  job: Type.Literal('ticket'),
  until: OneOf(['research', 'applied'], { description: 'how far the run goes' }),
  ticket_file: Type.String(),
  ...TicketFlags.properties,
  ...SuiteSettings.properties,
  env_file: OptionalText('the .env file that holds the keys; they are not stored'),
  mcp_servers: Type.Array(McpServer, { default: [] }),
  ticket: Ticket,
});
export type TicketConfig = Static<typeof TicketConfig>;
