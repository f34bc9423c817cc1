import { count } from '../../rules/text.js';
import type { Recalled } from '../../schemas/memory/recalled.js';
import type { BlobRef } from '../../schemas/parts.js';
import { projectOf, type RunInfo } from '../../schemas/project.js';
import type { TicketConfig } from '../../schemas/ticket/config.js';
import type { Consulted } from '../../schemas/ticket/consulted.js';
import { putBlob } from '../../state/blobs.js';
import { oneLine } from '../../system/text.js';
import { memoryDirOf } from '../memory/corpus/folder.js';
import { recall } from '../memory/corpus/recall.js';
import type { Scope } from '../process/scope.js';
import { redactorFor } from '../sandbox/redact.js';

const MOST_RECALLED = 5;
const MOST_NAMED = 8;

export interface Sources {
  /** All that they gave, for the researcher's prompt. */
  sources: BlobRef;
  /** Markdown that names them, for the end of the findings. */
  listing: string;
}

function serverLine(consulted: Consulted): string {
  const server = `MCP server ${consulted.server}${consulted.address ? ` (${consulted.address})` : ''}`;
  if (consulted.kind !== 'answered')
    return `${server} is down, and was not used: ${consulted.detail}`;

  const cited = [...new Set(consulted.passages.map(({ source }) => source))].slice(0, MOST_NAMED);
  return `${server}: ${count(consulted.passages.length, 'passage')}${cited.length > 0 ? `, from ${cited.join(', ')}` : ''}`;
}

function listingOf(base: string, servers: Consulted[], memory: Recalled[]): string {
  const lines = [
    `The repository at ${base.slice(0, 10)}`,
    ...servers.map(serverLine),
    ...memory.map(({ path, title }) => `Memory: ${path} (${title})`),
  ];
  return `## Sources consulted\n\n${lines.map((line) => `- ${oneLine(line, 1500)}`).join('\n')}`;
}

/** Asks the MCP servers and the memory about a ticket, and about the feedback on earlier findings. */
export async function consultSources(
  { run, feedback }: { run: RunInfo<TicketConfig>; feedback: string[] },
  scope: Scope,
): Promise<Sources> {
  const { ticket, mcp_servers, target_repo, memory_dir = null } = run.config;
  const { title, domain, files } = ticket;
  const project = projectOf(run);
  const text = [...feedback, ticket.text].join('\n\n');

  // The SDK is large, and other jobs never need it.
  const { consult } = await import('./mcp.js');
  const memoryDir = memoryDirOf(target_repo, memory_dir);
  const [servers, memory] = redactorFor(project)(
    await Promise.all([
      consult(mcp_servers, { title, text, domain }, scope),
      recall(memoryDir, { domain, files, text: `${title}\n${text}` }, MOST_RECALLED),
    ]),
  );
  scope.signal.throwIfAborted();
  return {
    sources: await putBlob(project.stateDir, JSON.stringify({ servers, memory })),
    listing: listingOf(run.base, servers, memory),
  };
}
