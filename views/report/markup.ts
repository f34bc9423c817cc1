import { clip } from '../../rules/text.js';

/** HTML that the `html` tag made. Anything else that goes into a page is escaped as text. */
class Markup {
  constructor(readonly source: string) {}
}

export type { Markup };
export type HtmlContent = Markup | string | number | false | null | undefined | HtmlContent[];

const ENTITIES: Record<string, string> = {
  '&': '&amp;',
  '<': '&lt;',
  '>': '&gt;',
  '"': '&quot;',
  "'": '&#39;',
};

// Control characters and the marks that reorder text are spelled out: a reviewer must see them.
const UNSEEN = /[^\P{Cc}\t\n]|[\u202a-\u202e\u2066-\u2069]/gu;

function sourceOf(content: HtmlContent): string {
  if (content instanceof Markup) return content.source;
  if (Array.isArray(content)) return content.map(sourceOf).join('');
  if (content === false || content === null || content === undefined) return '';
  return String(content)
    .replace(/[&<>"']/g, (character) => ENTITIES[character] ?? '')
    .replace(UNSEEN, (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** A line break in a template, with its indentation, becomes a bare one. Attributes need quotes. */
export function html(template: TemplateStringsArray, ...values: HtmlContent[]): Markup {
  const pieces = template.map((piece, at) => piece.replace(/\n\s+/g, '\n') + sourceOf(values[at]));
  return new Markup(pieces.join(''));
}

/** Cuts text at its `code spans`, which come out at the odd indexes without their backticks. */
export function splitAtCode(text: string): string[] {
  return text.split(/(?<!`)`([^`\n]+)`(?!`)/);
}

/** An agent's words. Code spans are the only Markdown that is honoured. */
export function prose(text: string, longest = 3000): HtmlContent {
  const pieces = splitAtCode(clip(text.replaceAll('\r\n', '\n').trim(), longest));
  return pieces.map((piece, at) => (at % 2 ? html`<code>${piece}</code>` : piece));
}
