import { NOTHING_SPENT, reserve, settle } from '../../rules/budget.js';
import { uncommented } from '../../rules/markdown.js';
import { domainsOf, type KnownEntries } from '../../rules/memory/domain.js';
import { settingsFor } from '../../rules/role-agents.js';
import { headOf } from '../../rules/text.js';
import type { CallResult } from '../../schemas/call.js';
import { BadInput } from '../../schemas/errors.js';
import type { ImproveConfig } from '../../schemas/improve/config.js';
import type { DistillerFacts } from '../../schemas/memory/distilled.js';
import type { Resolution } from '../../schemas/memory/work.js';
import { projectOf, type RunInfo } from '../../schemas/project.js';
import { oneLine } from '../../system/text.js';
import { callAgent } from '../agents/call.js';
import { checkAgents } from '../agents/check.js';
import { ensureClone, inspectTarget } from '../git/index.js';
import type { Scope } from '../process/scope.js';
import type { AgentAnswer } from './corpus/draft.js';

const role = 'distiller';
const LONGEST_TEXT = 12_000;
const LONGEST_DIFFS = 80_000;
const MOST_CHANGES = 10;
const MOST_FILES = 200;

export type DistillResult =
  | ({ kind: 'answered' } & AgentAnswer)
  | { kind: 'no answer' | 'over budget' | 'usage limit' | 'blocked'; why: string };

function factsOf({ issue, works }: Resolution, memory: KnownEntries): DistillerFacts {
  const shown = works.slice(-MOST_CHANGES);
  const text = (body: string) => headOf(uncommented(body), LONGEST_TEXT);
  return {
    issue: issue && { number: issue.number, title: issue.title, body: text(issue.body) },
    changes: shown.map(({ name, title, body, files, diff }) => ({
      name,
      title: oneLine(title, 500),
      body: text(body),
      files: files.slice(0, MOST_FILES).map(({ path }) => path),
      diff: headOf(diff, Math.floor(LONGEST_DIFFS / shown.length)),
    })),
    domains: domainsOf(memory),
    domains_fixed: memory.allowed !== null,
  };
}

function outcomeOf(result: CallResult<typeof role>, agent: string): DistillResult {
  const why = 'detail' in result ? oneLine(result.detail, 400) : result.kind;
  switch (result.kind) {
    case 'answered':
      return { kind: 'answered', agent, answer: result.answer };
    case 'capped':
      return { kind: 'over budget', why: 'the agent stopped at its share of --budget-usd' };
    case 'limited':
      return { kind: 'usage limit', why };
    case 'blocked':
      return { kind: 'blocked', why };
    case 'invalid':
    case 'interrupted':
    case 'unreachable':
    case 'failed':
      return { kind: 'no answer', why };
  }
}

/** The agent that distils, with what it has spent. */
export class Distiller {
  private spend = NOTHING_SPENT;
  private calls = 0;

  private constructor(
    private readonly run: RunInfo,
    private readonly capped: boolean,
    private readonly scope: Scope,
    private readonly say: (line: string) => void,
  ) {}

  /** Costs nothing. Throws BadInput if the agent cannot start. */
  static async create(
    config: ImproveConfig,
    scope: Scope,
    say: (line: string) => void,
  ): Promise<Distiller> {
    if (settingsFor(config, role).agent === 'external') {
      throw new BadInput('--agent external needs a run; name another agent, or give --no-agent');
    }
    const { notes, cappedRoles } = await checkAgents({ settings: config, roles: [role] }, scope);
    const { target, head } = await inspectTarget(config.target_repo);
    const run = { id: 'memory', config, target, base: head, branch: '', testCommand: '' };
    await ensureClone(projectOf(run), [head], scope);
    for (const note of notes) say(note);
    return new Distiller(run, cappedRoles.includes(role), scope, say);
  }

  get spentUsd(): number {
    return this.spend.usd;
  }

  async ask(resolution: Resolution, memory: KnownEntries): Promise<DistillResult> {
    const { run, capped } = this;
    const request = { priceKey: role, capped, running: [], callers: 1 };
    const permit = reserve(run.config, this.spend, request);
    if (permit.kind !== 'granted') {
      return { kind: 'over budget', why: 'the budget does not cover another call' };
    }

    const iteration = ++this.calls;
    const shared = { iteration, attempt: 1, feedback: [], steering: [] };
    const result = await callAgent(
      {
        run,
        key: `${role}-${iteration}`,
        role,
        workspace: { name: role, base: run.base, start: run.base },
        facts: { ...shared, ...factsOf(resolution, memory) },
        reservedUsd: permit.usd,
      },
      this.scope,
    );
    const { kind: outcome, cost, notes = [] } = result;
    this.spend = settle(this.spend, role, { outcome, cost, reservedUsd: permit.usd });
    for (const note of notes) this.say(note);

    // An answer that came before Ctrl-C is paid for, and is kept.
    if (outcome !== 'answered') this.scope.signal.throwIfAborted();
    return outcomeOf(result, settingsFor(run.config, role).agent);
  }
}
