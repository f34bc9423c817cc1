import { count } from '../../../rules/text.js';
import type { AreaState, MappedArea } from '../../../schemas/improve/areas.js';
import type { ImproveView } from '../../../schemas/view.js';
import type { ReadBlob } from '../../report/diff.js';
import { type HtmlContent, html, type Markup } from '../../report/markup.js';
import { chip, rows, section } from '../../report/parts.js';
import type { Label } from '../../report/words.js';
import { areaCountOf, describeAreas } from '../areas.js';

const STATES: Record<AreaState, Label> = {
  audited: ['audited', 'good'],
  changed: ['to be audited again', 'warn'],
  unread: ['never audited', 'plain'],
};
const MOST_ROWS = 300;

function cell({ name, state }: MappedArea): Markup {
  return html`<li class="${state}" title="${name}: ${STATES[state][0]}"></li>`;
}

function row({ name, lines, state, inFocus }: MappedArea): Markup {
  return html`<li class="line"><span class="title"><code>${name}</code></span>
    <span class="tags"><span class="dim">${count(lines, 'line')}${!inFocus && ', outside the focus'}</span> ${chip(...STATES[state])}</span></li>`;
}

/** A square for each area, in the order of their paths, and a list that starts with those that were read. */
export async function areasSection(view: ImproveView, readBlob: ReadBlob): Promise<HtmlContent> {
  const counted = areaCountOf(view);
  if (!counted) return null;
  const map: MappedArea[] = JSON.parse((await readBlob(counted.map)) ?? '[]');

  const order = Object.keys(STATES);
  const listed = map
    .toSorted((a, b) => order.indexOf(a.state) - order.indexOf(b.state))
    .slice(0, MOST_ROWS);
  const more = map.length > listed.length && ` The list has the first ${listed.length}.`;
  const legend = Object.entries(STATES).map(
    ([state, [label]]) => html`<li class="${state}">${label}</li>`,
  );
  return section(
    'areas',
    'Areas',
    html`<p class="dim lead">${describeAreas(counted)}.${more}</p>
      ${map.length > 1 && html`<ul class="legend">${legend}</ul><ul class="map" aria-hidden="true">${map.map(cell)}</ul>`}
      ${rows(listed.map(row), 10)}`,
  );
}
