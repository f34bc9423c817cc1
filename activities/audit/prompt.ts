import { join } from 'node:path';
import { partsIn, sourcesIn } from '../../rules/areas/divide.js';
import { asRanges } from '../../rules/areas/signals.js';
import { isClosed, shownEntries } from '../../rules/improve/ledger.js';
import { clip, headOf } from '../../rules/text.js';
import type { SharedFacts } from '../../schemas/call.js';
import { auditSchema } from '../../schemas/improve/answers.js';
import type { Area, Signal } from '../../schemas/improve/areas.js';
import type { AuditFacts } from '../../schemas/improve/job.js';
import type { LedgerEntry } from '../../schemas/improve/ledger.js';
import type { Recalled } from '../../schemas/memory/recalled.js';
import type { RunInfo } from '../../schemas/project.js';
import type { Proof } from '../../schemas/verdict.js';
import { readStoredIssues } from '../../state/improve/issues.js';
import { readLedgerEntries } from '../../state/improve/ledger-store.js';
import type { PromptParts } from '../job.js';
import { memoryDirOf } from '../memory/corpus/folder.js';
import { recall } from '../memory/corpus/recall.js';
import { readScope } from './plan.js';

const MOST_RECALLED = 8;
const MOST_CLOSED_ENTRIES = 150;

/** For a repo whose suite could not say which it gives. */
const PROOFS_OF_ANY_RUNNER: Proof[] = ['fix'];

export async function auditPrompt(
  run: RunInfo,
  { scope: ref, proofs = PROOFS_OF_ANY_RUNNER, ...facts }: SharedFacts & AuditFacts,
): Promise<PromptParts> {
  const { state_dir: stateDir } = run.config;
  const scope = ref ? await readScope(stateDir, ref) : null;

  const live = new Set(facts.ledger.map((entry) => entry.fp));
  const stored = await readLedgerEntries(stateDir);
  const ledger = [...facts.ledger, ...stored.filter(({ fp }) => !live.has(fp))];
  const shown = ledgerInBrief(ledger);

  const texts = await readStoredIssues(stateDir);
  const withText = (entries: LedgerEntry[]): object[] =>
    entries.flatMap(({ fp, issue, state, title, failures }) =>
      issue && state === 'open'
        ? { fp, title, ...texts.find((each) => each.fp === fp), failures }
        : [],
    );
  const gathered = {
    ledger,
    proofs,
    area: scope?.area ? areaFacts(scope.area, run.target.subfolder) : null,
    signals: scope?.signals.map(signalFacts) ?? [],
    issues: withText(ledger),
    memory: await memoryForAudit(run, facts.steering),
  };
  return {
    shared: ['parts/setting'],
    template: 'high-planner',
    schema: auditSchema(proofs),
    facts: { ...facts, ...gathered },
    variables: {
      ledger: shown,
      ledger_omitted: ledger.length - shown.length - gathered.issues.length,
      issues: withText(shownEntries(ledger).issues),
      total_areas: scope?.total ?? 1,
      reading_list: scope?.area ? readingList(scope.area) : [],
      read_before: scope?.known ?? [],
      area_tests: scope?.area?.tests ?? [],
    },
  };
}

function areaFacts({ name, pieces, tests }: Area, subfolder: string): object {
  const paths = [...sourcesIn(pieces), ...tests];
  return { name, paths: paths.length > 0 ? paths : [subfolder || '.'], parts: partsIn(pieces) };
}

function readingList({ pieces }: Area): string[] {
  return [
    ...partsIn(pieces).map(({ path, from, to }) => `${path}, lines ${from} to ${to} only`),
    ...pieces.flatMap(({ path, lines, definition }) =>
      definition ? [] : `${path} (${lines} lines)`,
    ),
  ];
}

function signalFacts({ kind, path, detail, lines }: Signal): object {
  return { kind, path, detail, ...(lines && { lines: clip(asRanges(lines), 600) }) };
}

/** What was learnt from merged work, ranked by what the user has asked of this run. */
function memoryForAudit(run: RunInfo, steering: string[]): Promise<Recalled[]> {
  const { memory_dir = null, brief, focus_areas } = run.config;
  const folder = memoryDirOf(join(run.target.root, run.target.subfolder), memory_dir);
  const text = [brief, ...focus_areas, ...steering].join('\n').trim();
  return recall(folder, { text }, MOST_RECALLED);
}

/** The most valuable live entries, and enough of the closed ones to recognise them. */
function ledgerInBrief(ledger: LedgerEntry[]): object[] {
  const isLive = (entry: LedgerEntry): boolean => !isClosed(entry);
  const byValue = ledger.toSorted((a, b) => b.value - a.value);
  const closed = byValue.filter(isClosed).slice(0, MOST_CLOSED_ENTRIES);

  return [...shownEntries(ledger).others, ...closed].map((entry) => ({
    fp: entry.fp,
    state: entry.state,
    title: headOf(entry.title, 200),
    scope: headOf(entry.scope, 200),
    ...(isLive(entry) && { value: entry.value, rationale: headOf(entry.rationale, 800) }),
    ...(entry.state !== 'merged' && {
      failures: entry.failures.slice(isLive(entry) ? -3 : -1).map((why) => headOf(why, 400)),
    }),
  }));
}
