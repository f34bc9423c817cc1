import type { EventOf } from '../../schemas/events.js';
import { type HtmlContent, html, prose } from './markup.js';
import { rows, section } from './parts.js';
import { timestamp } from './words.js';

export function steeringSection(steering: EventOf<'steered'>[]): HtmlContent {
  const lines = steering.map(
    ({ at, source, order, outcome }) => html`<li class="line">
      <span class="title">${order.type === 'steer' ? html`<q>${prose(order.text)}</q>` : prose(outcome)}
        ${order.type === 'reject' && html`<q>${prose(order.feedback)}</q>`}</span>
      <span class="dim">${source} · ${timestamp(at)}</span></li>`,
  );
  return lines.length > 0 && section('steering', 'Steering', rows(lines, 10));
}
