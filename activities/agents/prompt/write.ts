import { answerSchemas } from '../../../schemas/answers.js';
import type { AgentCall } from '../../../schemas/call.js';
import type { LedgerEntry } from '../../../schemas/ledger.js';
import { isOptimize, projectOf } from '../../../schemas/project.js';
import { headOf } from '../excerpt.js';
import { readConventions } from './conventions.js';
import type { Facts } from './facts.js';
import { fillTemplate } from './template.js';

const ALWAYS_FORBIDDEN = ['*.pem', '*.key', 'secrets/'];
const MOST_LIVE_ENTRIES = 60;
const MOST_CLOSED_ENTRIES = 150;
const LONGEST_FEEDBACK = 8000;

export async function writePrompt(call: AgentCall, facts: Facts): Promise<string> {
  const { run, role, workspace } = call;
  const project = projectOf(run);
  const { check_command, bench_command, forbidden_paths } = project.settings;
  const {
    brief = '',
    focus_areas = [],
    value_threshold,
  } = isOptimize(run.config) ? {} : run.config;
  const ledger = ledgerInBrief(facts.ledger ?? []);

  return fillTemplate(role === 'executor' && 'ticket' in facts ? 'ticket-executor' : role, {
    ...facts,
    role,
    feedback: facts.feedback.map((point) => headOf(point, LONGEST_FEEDBACK)),
    ledger,
    ledger_omitted: (facts.ledger?.length ?? 0) - ledger.length,
    proof: facts.charter?.proof ?? 'fix',
    resumed: workspace.start !== workspace.base,
    conventions: await readConventions(project, workspace.base),
    schema: answerSchemas[role],
    subfolder: run.target.subfolder,
    brief,
    focus_areas,
    value_threshold,
    test_command: run.testCommand,
    check_command,
    bench_command,
    forbidden_paths: [...ALWAYS_FORBIDDEN, ...forbidden_paths],
  });
}

/** The most valuable live entries, and enough of the closed ones to know them again. */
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
