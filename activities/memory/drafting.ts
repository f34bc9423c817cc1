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
  /** Work that a later run will distill. */
  left: Skipped[];
  /** Whether the agent could not go on. A spent budget is no failure. */
  failed: boolean;
  spend_usd: number;
}

export interface DraftingContext {
  memoryDir: string;
  memory: KnownEntries;
  /** Null with --no-agent. If the user did not name the agent, drafting goes on when it cannot start. */
  agent: { named: boolean; create(): Promise<Distiller> } | null;
  signal: AbortSignal;
  say(line: string): void;
}

const WITHOUT_MODEL = "written without a model, from the merged work's own text and diff";

async function startDistiller({ agent, say }: DraftingContext): Promise<Distiller | null> {
  try {
    if (agent) return await agent.create();
    say(`With --no-agent, drafts are ${WITHOUT_MODEL}.`);
  } catch (error) {
    if (agent?.named || !(error instanceof BadInput)) throw error;
    say(`The default agent cannot start (${error.message}), so drafts are ${WITHOUT_MODEL}.`);
  }
  return null;
}

/** Each draft is on the disk before the next call starts. */
export async function draftAll(wanted: Resolution[], context: DraftingContext): Promise<Drafting> {
  const { memoryDir, memory, say } = context;
  const done: Drafting = { drafts: [], left: [], failed: false, spend_usd: 0 };
  let distiller = wanted.length > 0 ? await startDistiller(context) : null;

  for (const [at, resolution] of wanted.entries()) {
    context.signal.throwIfAborted();
    const from = resolution.works.map(({ name }) => name);
    if (distiller) say(`Distilling ${from.join(', ')} (${at + 1} of ${wanted.length})`);
    const result: DistillResult | undefined = await distiller?.ask(resolution, memory);
    done.spend_usd = distiller?.spentUsd ?? done.spend_usd;

    if (result?.kind === 'no answer') {
      say(`The agent gave no valid answer (${result.why}), so this draft is ${WITHOUT_MODEL}.`);
    } else if (result?.kind === 'blocked' && !context.agent?.named) {
      say(`The default agent cannot start (${result.why}), so drafts are ${WITHOUT_MODEL}.`);
      distiller = null;
    } else if (result && result.kind !== 'answered') {
      // A draft without the model would keep a later run from writing a better one.
      const reason = `${result.kind}: ${result.why}`;
      const rest = wanted.slice(at).flatMap(({ works }) => works);
      const left = rest.map(({ name, title }) => ({ name, title, reason }));
      return { ...done, left, failed: result.kind !== 'over budget' };
    }

    const answered = result?.kind === 'answered' ? result : null;
    const path = await writeDraft(memoryDir, resolution, answered, memory);
    const issue = resolution.issue?.number ?? null;
    done.drafts.push({ path, id: resolution.id, issue, from, by: answered?.agent ?? 'none' });
  }
  return done;
}
