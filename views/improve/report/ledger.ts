import { clip, count } from '../../../rules/text.js';
import type { Ledger, LedgerEntry } from '../../../schemas/improve/ledger.js';
import { type HtmlContent, html, type Markup, prose } from '../../report/markup.js';
import { type ChipTone, chip, rows, section, why } from '../../report/parts.js';

// In the order shown: what is still to do comes first.
const STATES: Record<LedgerEntry['state'], ChipTone> = {
  open: 'live',
  cooldown: 'warn',
  expired: 'bad',
  merged: 'good',
};
const ORDER = Object.keys(STATES);

function row(entry: LedgerEntry): Markup {
  const scores = (['confidence', 'effort', 'risk'] as const).map(
    (name) => `${name} ${entry[name].toFixed(2)}`,
  );
  const facts = [
    ...scores,
    count(entry.attempt_count, 'failed attempt'),
    ...(entry.state === 'cooldown' ? [`reopens in iteration ${entry.cooldown_until}`] : []),
    entry.fp,
  ];

  return html`<li><details><summary class="line">
    <span class="title">${prose(entry.title, 200)} <code class="dim">${clip(entry.scope, 100)}</code></span>
    <span class="tags"><span class="dim">value ${entry.value.toFixed(2)}</span> ${chip(entry.state, STATES[entry.state])}</span></summary>
    <p class="why">${prose(entry.rationale, 1200)}</p>
    ${entry.failures.map((failure) => why('Failed', failure))}
    <p class="dim">${facts.join(' · ')}</p>
  </details></li>`;
}

export function ledgerSection(ledger: Ledger): HtmlContent {
  const entries = Object.values(ledger).sort(
    (a, b) =>
      ORDER.indexOf(a.state) - ORDER.indexOf(b.state) ||
      b.value - a.value ||
      (a.fp < b.fp ? -1 : 1),
  );
  if (entries.length === 0) return null;

  const tally = ORDER.flatMap((state) => {
    const number = entries.filter((entry) => entry.state === state).length;
    return number > 0 ? `${number} ${state}` : [];
  });
  return section(
    'ledger',
    'Ledger',
    html`<p class="dim lead">Every opportunity that an audit found: ${tally.join(', ')}.</p>
      ${rows(entries.map(row), 15)}`,
  );
}
