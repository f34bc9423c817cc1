import { clip } from '../../rules/text.js';
import { type HtmlContent, html, type Markup, prose } from './markup.js';

export type ChipTone = 'good' | 'warn' | 'bad' | 'live' | 'plain';

export function chip(text: string, tone: ChipTone = 'plain'): Markup {
  return html`<span class="chip ${tone}">${text}</span>`;
}

export function section(id: string, heading: string, body: HtmlContent): Markup {
  return html`<section id="${id}"><h2>${heading}</h2>${body}</section>`;
}

/** One click selects all of it. */
export function command(line: string): Markup {
  return html`<code class="command">${line}</code>`;
}

/** Shows the first items and folds the rest away, so that a long run still makes a short page. */
export function firstOf(
  items: HtmlContent[],
  shown: number,
  wrap = (some: HtmlContent[]): HtmlContent => some,
): HtmlContent {
  if (items.length <= shown + 1) return wrap(items);
  return html`${wrap(items.slice(0, shown))}
    <details class="more"><summary>${items.length - shown} more</summary>${wrap(items.slice(shown))}</details>`;
}

export function rows(items: HtmlContent[], shown: number): HtmlContent {
  return firstOf(items, shown, (some) => html`<ul class="rows">${some}</ul>`);
}

/** A reason's first line. The rest, which is often a test's output, is folded away. */
export function why(label: string, reason: string, longest = 2000): Markup {
  const [first = '', ...rest] = reason.trim().split(/\r?\n/);
  const line = html`${label && html`<b>${label}:</b> `}${prose(first, 1200)}`;
  if (rest.length === 0) return html`<p class="why">${line}</p>`;
  return html`<details class="why"><summary>${line}</summary><samp>${clip(rest.join('\n'), longest)}</samp></details>`;
}

export function fact(label: string, body: HtmlContent): Markup {
  return html`<dt>${label}</dt><dd>${body}</dd>`;
}
