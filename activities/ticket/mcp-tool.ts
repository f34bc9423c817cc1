import type { Tool } from '@modelcontextprotocol/sdk/types.js';
import { isRecord } from '../../config/user-file.js';
import { clip } from '../../rules/text.js';
import type { Query } from '../../schemas/ticket/consulted.js';
import type { McpServer } from '../../schemas/ticket/profile.js';

type ToolArguments = Record<string, unknown>;

export interface ToolQuestion {
  tool: Tool;
  arguments: ToolArguments;
}

/** The best first. */
const SEARCH_VERBS = ['search', 'ask', 'find', 'lookup', 'retrieve', 'query'];
const READ_VERBS = ['get', 'read'];
const WRITE_VERBS = new Set(
  `add append apply approve archive build cancel clear clone close commit create delete deploy drop
  edit exec execute import index ingest insert install kill merge modify move mutate patch post
  publish purge push put reindex remove rename replace reset run save send set sql start stop store
  submit update upload upsert write`.split(/\s+/),
);
const QUERY =
  /^(q|text|topic|prompt|input|search|(search)?(query|question|term|keyword|phrase|string|text)s?|queries)$/;
const LIMIT = /^(limit|k|topk|count|(max|num|n)results|pagesize|perpage)$/;
const RESULTS = 5;
const LONGEST_QUERY = 400;

function wordsOf(name: string): string[] {
  return name
    .replace(/([a-z\d])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .split(/[^a-z\d]+/);
}

export function parametersOf(tool: Tool): [name: string, schema: ToolArguments][] {
  return Object.entries(tool.inputSchema.properties ?? {}).map(([name, schema]) => [
    name,
    isRecord(schema) ? schema : {},
  ]);
}

function mayWrite({ name, annotations }: Tool): boolean {
  if (annotations?.readOnlyHint === false) return true;
  if (annotations?.destructiveHint && !annotations.readOnlyHint) return true;
  return wordsOf(name).some((word) => WRITE_VERBS.has(word));
}

function substituted(value: unknown, query: Query): unknown {
  if (Array.isArray(value)) return value.map((each) => substituted(each, query));
  if (isRecord(value)) {
    return Object.fromEntries(Object.entries(value).map(([k, v]) => [k, substituted(v, query)]));
  }
  if (typeof value !== 'string') return value;
  return value.replace(/\{(title|text|domain)\}/g, (_all, key: keyof Query) => query[key]);
}

function queryParameter(tool: Tool, given: ToolArguments): string | undefined {
  const candidates = parametersOf(tool).filter(
    ([name, { type, enum: words }]) =>
      !(name in given) && !words && !['number', 'integer', 'boolean', 'object'].includes(`${type}`),
  );
  const required = candidates.filter(([name]) => tool.inputSchema.required?.includes(name));
  const named = [...required, ...candidates].find(([name]) => QUERY.test(wordsOf(name).join('')));
  return named?.[0];
}

/** A keyword search does best with the title alone; a question needs more. */
function queryValue(name: string, schema: ToolArguments, { title, text }: Query): unknown {
  const whole = /question|prompt/i.test(name) ? `${title}\n\n${text}`.trim() : title;
  const cut = clip(whole, Math.min(LONGEST_QUERY, Number(schema.maxLength ?? LONGEST_QUERY)));
  return schema.type === 'array' ? [cut] : cut;
}

function guess(name: string, schema: ToolArguments, query: Query): unknown {
  const key = wordsOf(name).join('');
  const words = Array.isArray(schema.enum) ? schema.enum : null;
  if (schema.default !== undefined) return schema.default;
  if (key === 'domain' && (words?.includes(query.domain) ?? true)) return query.domain;
  if (words) return words[0];
  if (schema.type === 'boolean') return false;
  if (!LIMIT.test(key)) return undefined;
  const most = Math.min(RESULTS, Number(schema.maximum ?? RESULTS));
  return Math.max(Number(schema.minimum ?? 1), most);
}

function fill(tool: Tool, given: ToolArguments, query: Query): ToolArguments {
  const filled = { ...given };
  const queryName = queryParameter(tool, given);
  for (const [name, schema] of parametersOf(tool)) {
    if (name === queryName) filled[name] = queryValue(name, schema, query);
    else if (tool.inputSchema.required?.includes(name)) filled[name] ??= guess(name, schema, query);
  }
  return filled;
}

function unfilled({ tool, arguments: filled }: ToolQuestion): string[] {
  return (tool.inputSchema.required ?? []).filter((name) => filled[name] === undefined);
}

/** Lower is better, and -1 is no search at all. */
function rank(tool: Tool): number {
  const words = wordsOf(tool.name);
  const verb = SEARCH_VERBS.findIndex((each) => words.includes(each));
  if (verb >= 0) return verb;
  const reads = tool.annotations?.readOnlyHint || READ_VERBS.some((each) => words.includes(each));
  return reads ? SEARCH_VERBS.length : -1;
}

/** The call to make. Throws if the server has no tool that fits. */
export function questionFor(server: McpServer, tools: Tool[], query: Query): ToolQuestion {
  const given = substituted(server.arguments, query) as ToolArguments;
  const offered = tools.map(({ name }) => name).join(', ') || 'none';
  if (server.tool) {
    const tool = tools.find(({ name }) => name === server.tool);
    if (tool) return { tool, arguments: fill(tool, given, query) };
    throw new Error(`it has no tool ${server.tool}; its tools are ${offered}`);
  }

  const questions = tools
    .filter((tool) => rank(tool) >= 0 && !mayWrite(tool) && queryParameter(tool, {}))
    .sort((one, other) => rank(one) - rank(other))
    .map((tool) => {
      const known = parametersOf(tool).filter(([name]) => name in given);
      const own = Object.fromEntries(known.map(([name]) => [name, given[name]]));
      return { tool, arguments: fill(tool, own, query) };
    });
  const ready = questions.find((question) => unfilled(question).length === 0);
  if (ready) return ready;

  const [best] = questions;
  throw new Error(
    best
      ? `its tool ${best.tool.name} needs ${unfilled(best).join(', ')}; give that under "arguments" in the profile`
      : `it has no tool that only searches; name one under "tool" in the profile. Its tools are ${offered}`,
  );
}
