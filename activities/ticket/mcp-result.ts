import type { CallToolResult, ContentBlock } from '@modelcontextprotocol/sdk/types.js';
import { isRecord } from '../../config/user-file.js';
import { orElse } from '../../rules/or-else.js';
import type { Passage } from '../../schemas/ticket/consulted.js';
import { parametersOf, type ToolQuestion } from './mcp-tool.js';

const SOURCE_KEYS = ['source_url', 'sourceUrl', 'url', 'uri', 'source', 'path', 'file', 'link'];
const SOURCE_LINE = /^\W*(?:Source|URL)\W*:[*\s]*(\S.*)$/im;
const NEXT_KEY = /^(next_?(cursor|page_?token|token|page|offset)|cursor)$/i;
const CURSOR = /^(cursor|after|(next_?)?(page_?)?token|next_?cursor)$/i;

function parsed(text: string): unknown {
  return orElse(() => JSON.parse(text), undefined);
}

/** Documents come one after another, with a rule between them and a line that gives the source. */
function inText(text: string, fallback: string): Passage[] {
  const parts = text.split(/\n-{3,}\n/);
  const sourced = parts.filter((part) => SOURCE_LINE.test(part)).length > 1 ? parts : [text];
  return sourced.map((part) => ({
    source: SOURCE_LINE.exec(part)?.[1]?.trim() ?? fallback,
    text: part.trim(),
  }));
}

function isFilled(value: unknown): boolean {
  return value !== null && value !== '' && !(Array.isArray(value) && value.length === 0);
}

function inData(data: unknown, fallback: string): Passage[] {
  if (typeof data === 'string') return inText(data, fallback);
  if (Array.isArray(data)) return data.flatMap((each) => inData(each, fallback));
  if (!isRecord(data)) return [];

  const key = SOURCE_KEYS.find((each) => typeof data[each] === 'string');
  const source = key ? String(data[key]) : fallback;
  const fields = Object.entries(data).filter(
    ([name, value]) => name !== key && !NEXT_KEY.test(name) && isFilled(value),
  );
  const isNested = ([, value]: [string, unknown]): boolean =>
    isRecord(value) || (Array.isArray(value) && (!key || value.some(isRecord)));
  const own = fields.filter((field) => !isNested(field));
  const nested = fields.filter(isNested).flatMap(([, value]) => inData(value, source));

  // Counts and flags beside a list of results say nothing.
  if (!key && !own.some(([, value]) => typeof value === 'string')) return nested;
  const text = own.map(([name, value]) => `${name}: ${value}`).join('\n');
  return [{ source, text: text || source }, ...nested];
}

function inBlock(block: ContentBlock, fallback: string): Passage[] {
  if (block.type === 'resource_link') {
    return [{ source: block.uri, text: [block.name, block.description].join('\n').trim() }];
  }
  if (block.type === 'resource' && 'text' in block.resource) {
    return [{ source: block.resource.uri, text: block.resource.text }];
  }
  if (block.type !== 'text') return [];
  const data = parsed(block.text);
  return typeof data === 'object' ? inData(data, fallback) : inText(block.text, fallback);
}

function textsOf({ content }: CallToolResult): string[] {
  return content.flatMap((block) => (block.type === 'text' ? [block.text] : []));
}

/** `fallback` is the source of a passage that names none. Throws if the tool reports an error. */
export function passagesIn(result: CallToolResult, fallback: string): Passage[] {
  const texts = textsOf(result);
  if (result.isError) throw new Error(`its tool failed: ${texts.join(' ')}`);

  const { structuredContent: data, content } = result;
  const reported = data ?? parsed(texts[0] ?? '');
  if (isRecord(reported) && (reported.error || reported.success === false)) {
    throw new Error(`its tool failed: ${JSON.stringify(reported)}`);
  }

  // Structured content repeats the text, which some servers wrap in it as it is.
  const structured = data && typeof data.result !== 'string' ? inData(data, fallback) : [];
  const blocks = content.filter(({ type }) => structured.length === 0 || type !== 'text');
  const passages = [...structured, ...blocks.flatMap((block) => inBlock(block, fallback))];
  return passages.filter(({ text }) => text.trim() !== '');
}

/** The question for the next page, if the result points at one and the tool takes the pointer. */
export function nextPage(question: ToolQuestion, result: CallToolResult): ToolQuestion | null {
  const holders = [result.structuredContent, result._meta, result, ...textsOf(result).map(parsed)];
  const pointers = holders
    .filter(isRecord)
    .flatMap((holder) => [holder, holder.pagination])
    .filter(isRecord)
    .flatMap((holder) => Object.entries(holder))
    .filter(([key, value]) => NEXT_KEY.test(key) && value);

  const names = parametersOf(question.tool).map(([name]) => name);
  for (const [key, value] of pointers) {
    const counted = /(page|offset)$/i.exec(key)?.[0].toLowerCase();
    const name = names.find((each) => (counted ? each === counted : CURSOR.test(each)));
    if (name && question.arguments[name] !== value) {
      return { ...question, arguments: { ...question.arguments, [name]: value } };
    }
  }
  return null;
}
