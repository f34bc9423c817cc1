import { createHash } from 'node:crypto';
import type { RunView } from '../../schemas/view.js';
import { type HtmlContent, html, prose } from './markup.js';
import { rows, section } from './parts.js';
import { CHART_STYLE } from './style/charts.js';
import { CONTENT_STYLE } from './style/content.js';
import { PAGE_STYLE } from './style/page.js';
import { timestamp } from './words.js';

const REFRESH_SECONDS = 10;

const STYLE = html`${PAGE_STYLE}${CONTENT_STYLE}${CHART_STYLE}`;
const STYLE_HASH = createHash('sha256').update(STYLE.source).digest('base64');

// Should text ever get past the escaping, it can still run nothing, load nothing and restyle nothing.
const POLICY = html`default-src 'none'; style-src 'sha256-${STYLE_HASH}'; base-uri 'none'; form-action 'none'`;

function steeringSection({ steering }: RunView): HtmlContent {
  const lines = steering.map(
    ({ at, source, order, outcome }) => html`<li class="line">
      <span class="title">${order.type === 'steer' ? html`<q>${prose(order.text)}</q>` : prose(outcome)}
        ${order.type === 'reject' && html`<q>${prose(order.feedback)}</q>`}</span>
      <span class="dim">${source} · ${timestamp(at)}</span></li>`,
  );
  return lines.length > 0 && section('steering', 'Steering', rows(lines, 10));
}

/** A whole document that needs no other file, no network and no script. */
export function page(view: RunView, title: string, body: HtmlContent): string {
  const live = view.status === 'in_progress';
  return html`<!doctype html>
    <html lang="en">
    <head>
      <meta charset="utf-8">
      <meta http-equiv="Content-Security-Policy" content="${POLICY}">
      <meta name="viewport" content="width=device-width, initial-scale=1">
      ${live && html`<meta http-equiv="refresh" content="${REFRESH_SECONDS}">`}
      <title>${title}</title>
      <style>${STYLE}</style>
    </head>
    <body><main>${body}${steeringSection(view)}</main></body>
    </html>\n`.source;
}
