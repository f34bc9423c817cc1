// Tells what it was asked and given, and leaves a child behind.
import { spawn } from 'node:child_process';
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { CallToolRequestSchema, ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js';

const child = spawn('sleep', ['600'], { stdio: 'ignore' });
child.unref();

const server = new Server({ name: 'wiki', version: '1' }, { capabilities: { tools: {} } });
const inputSchema = { type: 'object', properties: { question: { type: 'string' } } };
server.setRequestHandler(ListToolsRequestSchema, () => ({
  tools: [{ name: 'ask_question', inputSchema }],
}));
server.setRequestHandler(CallToolRequestSchema, ({ params }) => {
  const variables = ['ANTHROPIC_API_KEY', 'WIKI_SPACE'].filter((name) => process.env[name]);
  const text = [params.arguments.question, variables, `${process.pid} ${child.pid}`].join('|');
  return { content: [{ type: 'text', text }] };
});
await server.connect(new StdioServerTransport());
