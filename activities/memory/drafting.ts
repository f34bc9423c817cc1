import type { KnownEntries } from '../../rules/memory/domain.js';
import { BadInput } from '../../schemas/errors.js';
import type { Resolution, Skipped } from '../../schemas/memory/work.js';
import { writeDraft } from './corpus/draft.js';
import type { Distiller, DistillResult } from './distiller.js';

export interface Drafted {
  path: string;
  id: string;
  issue: number | null;
  from: string[];
  /** The agent, or `none`. */
  by: string;
}

export interface Drafting {
  drafts: Drafted[];
  /** Work that a later run will take up. */
  left: Skipped[];
  /** Whether the agent could not go on. A spent budget is no failure. */
  failed: boolean;
  spend_usd: number;
}

export interface DraftingContext {
  memoryDir: string;
  shelves: KnownEntries;
  /** Null with --no-agent. An agent that the user did not name may be done without. */
  agent: { named: boolean; hire(): Promise<Distiller> } | null;
  signal: AbortSignal;
  say(line: string): void;
}

const OWN_WORDS = "written without a model, from the merged work's own text and diff";

async function hire({ agent, say }: DraftingContext): Promise<Distiller | null> {
  try {
    if (agent) return await agent.hire();
    say(`With --no-agent, drafts are ${OWN_WORDS}.`);
  } catch (error) {
    if (agent?.named || !(error instanceof BadInput)) throw error;
    say(`The default agent cannot start (${error.message}), so drafts are ${OWN_WORDS}.`);
  }
  return null;
}

/** Each draft is on the disk before the next call starts. */
export async function draftAll(wanted: Resolution[], setting: DraftingContext): Promise<Drafting> {
  const { memoryDir, shelves, say } = setting;
  const done: Drafting = { drafts: [], left: [], failed: false, spend_usd: 0 };
  let distiller = wanted.length > 0 ? await hire(setting) : null;

  for (const [at, resolution] of wanted.entries()) {
    setting.signal.throwIfAborted();
    const from = resolution.works.map(({ name }) => name);
    if (distiller) say(`Distilling ${from.join(', ')} (${at + 1} of ${wanted.length})`);
    const asked: DistillResult | undefined = await distiller?.ask(resolution, shelves);
    done.spend_usd = distiller?.spentUsd ?? done.spend_usd;

    if (asked?.kind === 'no answer') {
      say(`The agent gave no valid answer (${asked.why}), so this draft is ${OWN_WORDS}.`);
    } else if (asked?.kind === 'blocked' && !setting.agent?.named) {
      say(`The default agent cannot start (${asked.why}), so drafts are ${OWN_WORDS}.`);
      distiller = null;
    } else if (asked && asked.kind !== 'answered') {
      // A poorer draft now would stand in the way of a better one later.
      const reason = `${asked.kind}: ${asked.why}`;
      const rest = wanted.slice(at).flatMap(({ works }) => works);
      const left = rest.map(({ name, title }) => ({ name, title, reason }));
      return { ...done, left, failed: asked.kind !== 'over budget' };
    }

    const authored = asked?.kind === 'answered' ? asked : null;
    const path = await writeDraft(memoryDir, resolution, authored, shelves);
    const issue = resolution.issue?.number ?? null;
    done.drafts.push({ path, id: resolution.id, issue, from, by: authored?.agent ?? 'none' });
  }
  return done;
}
