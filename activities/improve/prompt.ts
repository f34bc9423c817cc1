import { join } from 'node:path';
import { declinedIn } from '../../rules/improve/verdicts.js';
import { headOf } from '../../rules/text.js';
import type { ImproveConfig } from '../../schemas/improve/config.js';
import type { LedgerEntry } from '../../schemas/improve/ledger.js';
import type { Recalled } from '../../schemas/memory/recalled.js';
import { projectOf } from '../../schemas/project.js';
import { readLedgerEntries } from '../../state/improve/ledger-store.js';
import { readReview } from '../../state/improve/review.js';
import { changedFiles, diffText } from '../git/index.js';
import type { JobCall, PromptParts } from '../job.js';
import { memoryDirOf } from '../memory/corpus/folder.js';
import { recall } from '../memory/corpus/recall.js';
import { readCommitStyle } from './commit-style.js';

const LONGEST_DIFF = 120_000;
const MOST_FILES = 500;
const MOST_DECLINED = 100;
const MOST_RECALLED = 8;
const MOST_LIVE_ENTRIES = 60;
const MOST_CLOSED_ENTRIES = 150;

type ImproveCall = JobCall<ImproveConfig>;

export async function prompt(call: ImproveCall): Promise<PromptParts> {
  const { run, role, facts } = call;
  if (role === 'distiller') return { template: role, facts };
  const { brief, focus_areas, value_threshold, state_dir } = run.config;
  const { planning = 'always', gate_trials = 0 } = run.config;
  const chartered = ('charter' in facts && facts.charter.proof) || 'fix';
  const proof = ('proof' in facts && facts.proof) || chartered;
  const variables = { brief, focus_areas, value_threshold, proof, planning, gate_trials };

  const declined = declinedIn((await readReview(state_dir)).verdicts)
    .slice(-MOST_DECLINED)
    .map(({ title, why }) => ({ title: headOf(title, 200), why: headOf(why, 1000) }));

  if ('ledger' in facts) {
    const live = new Set(facts.ledger.map((entry) => entry.fp));
    const stored = await readLedgerEntries(state_dir);
    const ledger = [...facts.ledger, ...stored.filter(({ fp }) => !live.has(fp))];
    const shown = ledgerInBrief(ledger);
    const gathered = { ledger, declined, memory: await memoryForAudit(call) };
    return {
      shared: ['parts/setting'],
      template: role,
      facts: { ...facts, ...gathered },
      variables: { ...variables, ledger: shown, ledger_omitted: ledger.length - shown.length },
    };
  }
  const diff = role === 'execution-reviewer' && { diff: await diffOf(call) };
  const shown = role.endsWith('reviewer') && { declined };
  const needsStyle = role === 'executor' || role === 'execution-reviewer';
  const style = needsStyle && { commit_style: await readCommitStyle(projectOf(run), run.base) };
  return {
    shared: ['parts/setting', 'parts/charter', 'parts/gate'],
    template: role,
    facts: { ...facts, ...diff, ...shown, ...style },
    variables: {
      ...variables,
      chartered_proof: chartered,
      rationale: ('rationale' in facts && facts.rationale) || null,
      earlier_commit: ('earlier_commit' in facts && facts.earlier_commit) || null,
      commit_message: ('commit_message' in facts && facts.commit_message) || null,
    },
  };
}

/** What was learnt from merged work, ranked by what the user has asked of this run. */
function memoryForAudit({ run, facts }: ImproveCall): Promise<Recalled[]> {
  const { memory_dir = null, brief, focus_areas } = run.config;
  const folder = memoryDirOf(join(run.target.root, run.target.subfolder), memory_dir);
  const text = [brief, ...focus_areas, ...facts.steering].join('\n').trim();
  return recall(folder, { text }, MOST_RECALLED);
}

/** The most valuable live entries, and enough of the closed ones to recognise them. */
function ledgerInBrief(ledger: LedgerEntry[]): object[] {
  const isLive = ({ state }: LedgerEntry): boolean => state === 'open' || state === 'cooldown';
  const byValue = ledger.toSorted((a, b) => b.value - a.value);
  const live = byValue.filter(isLive).slice(0, MOST_LIVE_ENTRIES);
  const closed = byValue.filter((entry) => !isLive(entry)).slice(0, MOST_CLOSED_ENTRIES);

  return [...live, ...closed].map((entry) => ({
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

async function diffOf({ run, workspace }: ImproveCall): Promise<object> {
  const project = projectOf(run);
  const text = await diffText(project, workspace.base, workspace.start, { context: 8 });
  const files = await changedFiles(project, workspace.base, workspace.start);
  return {
    text: headOf(text, LONGEST_DIFF),
    cut: text.length > LONGEST_DIFF,
    files: files.slice(0, MOST_FILES).map((file) => file.path),
  };
}
