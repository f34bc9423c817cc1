import { join } from 'node:path';
import type { Charter } from '../../../schemas/answers.js';
import type { AgentCall, SharedFacts } from '../../../schemas/call.js';
import type { LedgerEntry } from '../../../schemas/ledger.js';
import type { Recalled } from '../../../schemas/memory/recalled.js';
import type { Lesson } from '../../../schemas/optimize/state.js';
import { isOptimize, projectOf } from '../../../schemas/project.js';
import { readBlob } from '../../../state/blobs.js';
import { readLedgerEntries } from '../../../state/ledger-store.js';
import { changedFiles, diffText } from '../../git/index.js';
import { memoryDirOf } from '../../memory/corpus/folder.js';
import { recall } from '../../memory/corpus/recall.js';
import { headOf } from '../excerpt.js';

const LONGEST_DIFF = 120_000;
const MOST_FILES = 500;
const MOST_RECALLED = 8;
const LESSONS_WITH_DIFF = 8;
const LONGEST_LESSON_DIFF = 2000;

export interface Facts extends SharedFacts {
  charter?: Charter;
  ledger?: LedgerEntry[];
  memory?: Recalled[];
  tried?: object[];
  trial_command?: string | null;
  diff?: { text: string; cut: boolean; files: string[] };
}

/** The workflow's facts, with those that are too big for its history. */
export async function gatherFacts(call: AgentCall, trialCommand?: string): Promise<Facts> {
  const { facts } = call;

  if ('ledger' in facts) {
    const live = new Set(facts.ledger.map((entry) => entry.fp));
    const shelved = await readLedgerEntries(call.run.config.state_dir);
    const ledger = [...facts.ledger, ...shelved.filter(({ fp }) => !live.has(fp))];
    return { ...facts, ledger, memory: await memoryForAudit(call) };
  }
  if ('sources' in facts) {
    const { sources, ...rest } = facts;
    return { ...rest, ...JSON.parse((await readBlob(call.run.config.state_dir, sources)) ?? '{}') };
  }
  if ('tried' in facts) {
    const tried = await withDiffs(call, facts.tried);
    return { ...facts, tried, trial_command: trialCommand ?? null };
  }
  if (call.role === 'execution-reviewer') return { ...facts, diff: await diffOf(call) };
  return facts;
}

/** What was learnt from merged work, ranked by what the user has asked of this run. */
function memoryForAudit({ run, facts }: AgentCall): Promise<Recalled[]> {
  const {
    memory_dir = null,
    brief = '',
    focus_areas = [],
  } = isOptimize(run.config) ? {} : run.config;
  const folder = memoryDirOf(join(run.target.root, run.target.subfolder), memory_dir);
  return recall(
    folder,
    { text: [brief, ...focus_areas, ...facts.steering].join('\n').trim() },
    MOST_RECALLED,
  );
}

/** A coder need not say what it did, so the latest failures show their edits. */
function withDiffs({ run }: AgentCall, lessons: Lesson[]): Promise<object[]> {
  const shown = lessons.filter(({ outcome }) => outcome !== 'promoted').slice(-LESSONS_WITH_DIFF);
  return Promise.all(
    lessons.map(async (lesson) => {
      const { commit, parent, ...told } = lesson;
      if (!shown.includes(lesson)) return told;
      const diff = await diffText(projectOf(run), parent, commit, { context: 1 });
      return { ...told, diff: headOf(diff, LONGEST_LESSON_DIFF) };
    }),
  );
}

async function diffOf({ run, workspace }: AgentCall): Promise<Facts['diff']> {
  const project = projectOf(run);
  const text = await diffText(project, workspace.base, workspace.start, { context: 8 });
  const files = await changedFiles(project, workspace.base, workspace.start);
  return {
    text: headOf(text, LONGEST_DIFF),
    cut: text.length > LONGEST_DIFF,
    files: files.slice(0, MOST_FILES).map((file) => file.path),
  };
}
