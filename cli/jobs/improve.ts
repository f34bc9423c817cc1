import { count } from '../../rules/text.js';
import type { LedgerEntry } from '../../schemas/improve/ledger.js';
import type { TeamView } from '../../schemas/improve/view.js';
import type { ImproveView } from '../../schemas/view.js';
import { oneLine } from '../../system/text.js';
import { changesOf, pendingChanges } from '../../views/improve/changes.js';
import { reviewAll } from '../../views/improve/commands.js';
import { describeVerdict, isCarried } from '../../views/improve/remarks.js';
import { branchOf } from '../../views/improve/status.js';
import {
  allTeams,
  landedTeams,
  planMark,
  runningTeams,
  teamState,
} from '../../views/improve/teams.js';
import { linesOf, type StyledLine, span, type Tone } from '../session/span.js';
import type { StatusLines } from '../session/status-lines.js';
import type { CliJob, DiffRange, DiffTargets, Row } from './job.js';

const TONES: Record<LedgerEntry['state'], Tone> = {
  open: 'accent',
  cooldown: 'warning',
  merged: 'good',
  expired: 'faint',
};

function branchLines(view: ImproveView, resumeCommand: string): string[] {
  const branch = branchOf(view);
  const line = `Branch: ${branch ?? 'none was written'} in ${view.config.target_repo}`;
  if (!view.private_reason) return [line];
  return [
    line,
    `        ${branch ? 'It is behind' : 'The cause'}: ${view.private_reason}`,
    ...(view.finished_at ? [`        Fix that, and write it with: ${resumeCommand}`] : []),
  ];
}

function resultLines(view: ImproveView, stateDir: string, resumeCommand: string): string[] {
  const waits = view.finished_at !== null && pendingChanges(view).length > 0;
  return [
    ...(waits ? [`Review: ${reviewAll(stateDir)}`] : []),
    ...branchLines(view, resumeCommand),
  ];
}

function byValue({ ledger }: ImproveView): LedgerEntry[] {
  return Object.values(ledger).sort((a, b) => b.value - a.value);
}

function entryLines({ fp, state, value, title, scope, failures }: LedgerEntry): string[] {
  const head = `${fp}  ${state.padEnd(8)}  ${value.toFixed(2)}  ${oneLine(`${title} (${scope})`, 120)}`;
  return [head, ...failures.map((failure) => `    failed: ${oneLine(failure, 140)}`)];
}

function styledEntry({ fp, state, value, title, scope, failures }: LedgerEntry): StyledLine[] {
  return [
    [
      span(`${fp.slice(0, 8)}  `, 'faint'),
      span(state.padEnd(10), TONES[state]),
      span(`${value.toFixed(2)}  `),
      span(oneLine(`${title} (${scope})`)),
    ],
    ...failures.map((why) => [span('  failed: ', 'warning'), span(oneLine(why), 'faint')]),
  ];
}

/** A running team is timed from the start of its stage, a finished one from its own start. */
function teamRow(team: TeamView, activity: StatusLines): Row {
  const { id: name, end, started_at, updated_at, stages } = team;
  const title = `${planMark(team)}${team.title}`;
  const row = { name, title, stage: teamState(team), doing: activity.get(name) };
  if (end) return { ...row, end, since: started_at, until: updated_at };
  return { ...row, since: stages.at(-1)?.at ?? started_at };
}

function rows(view: ImproveView, activity: StatusLines): Row[] {
  const iteration = view.iterations.at(-1);
  if (iteration?.teams.length) return iteration.teams.map((team) => teamRow(team, activity));

  const run = { name: 'run', doing: activity.get(null) };
  if (!iteration) {
    const title = 'cloning the repo and running its suite';
    return [{ ...run, stage: 'set-up', since: view.started_at, title }];
  }
  if (iteration.audit || iteration.audit_failure) return [];
  const title = iteration.areas?.join('; ') ?? 'looking for what is worth a team';
  return [{ ...run, stage: 'audit', since: iteration.started_at, title }];
}

function latestChange(team: TeamView): DiffRange[] {
  const { landing } = team;
  const last = team.changes.at(-1);
  const about = `${teamState(team)}: ${oneLine(team.title)}`;
  if (landing) return [{ about, from: landing.parent, to: landing.commit }];
  return last ? [{ about, from: last.base, to: last.commit }] : [];
}

/** A change goes by its id, as in `cih take`. So does a team, unless that is in use: `2/id` is iteration 2's. */
function diffTargets(view: ImproveView): DiffTargets {
  const landed = changesOf(view).map((change) => {
    const carried = isCarried(view, change) ? 'carried, ' : '';
    const about = `${oneLine(change.title)} (${carried}${oneLine(describeVerdict(view, change))})`;
    return { word: change.id, about, from: change.landing.parent, to: change.landing.commit };
  });

  const named = landed.toReversed();
  const teams = allTeams(view).reverse();
  for (const { iteration, team } of teams) {
    const hasNamesake = teams.some((other) => other.team !== team && other.team.id === team.id);
    if (team.landing && !hasNamesake) continue;
    const word = named.some(({ word }) => word === team.id) ? `${iteration}/${team.id}` : team.id;
    named.push(...latestChange(team).map((range) => ({ ...range, word })));
  }

  const about = `${count(landed.length, 'change')} on ${view.branch}`;
  const whole = landed.length > 0 ? { about, from: view.base, to: view.head } : null;
  return { noun: 'change, or team that has submitted one', named, landed, whole };
}

export const improve: CliJob<ImproveView> = {
  demo: {
    label:
      'Temporal, git, pytest and the gate are real. One of the four teams cheats; watch the gate.',
    settings: async (...args) => (await import('./improve-demo.js')).demoSettings(...args),
  },
  hasResult: ({ status, branch, iterations_run, carried }) =>
    status === 'failed' ? iterations_run > 0 || carried.length > 0 : branch !== '',
  resultLines,
  ledger(view, negative) {
    const entries = byValue(view).filter((entry) => !negative || entry.failures.length > 0);
    return {
      byId: Object.fromEntries(entries.map((entry) => [entry.fp, entry])),
      text: entries.flatMap(entryLines).join('\n') || 'No opportunities.',
    };
  },
  rows,
  headline(view) {
    const carried = view.carried.length > 0 ? `, ${view.carried.length} carried` : '';
    return span(`${landedTeams(view).length} merged${carried}`);
  },
  plannedIterations: (view) => view.config.iterations,
  focusAreas: (view) => view.config.focus_areas,
  styledLedger(view) {
    const lines = byValue(view).flatMap(styledEntry);
    return lines.length > 0 ? lines : linesOf('No opportunities yet.');
  },
  cancellable: (view) =>
    runningTeams(view).map(({ id, title }) => ({ word: id, about: oneLine(title) })),
  diffTargets,
};
