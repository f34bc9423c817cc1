import type { TeamEnd } from '../../schemas/events.js';
import type { OptimizeView } from '../../schemas/optimize/view.js';
import type { TicketView } from '../../schemas/ticket/view.js';
import type { RunView, TeamView } from '../../schemas/view.js';
import { teamState } from '../../views/status.js';
import type { Activity } from './activity.js';

export interface Row {
  name: string;
  stage: string;
  end: TeamEnd | null;
  since: string;
  until: string | null;
  title: string;
  doing: string | undefined;
}

const AT_WORK = { end: null, until: null, doing: undefined };

/** A team at work is timed from the start of its stage, a finished one from its own start. */
function teamRow(team: TeamView, activity: Activity): Row {
  return {
    name: team.id,
    stage: teamState(team),
    end: team.end,
    since: (team.end ? null : team.stages.at(-1)?.at) ?? team.started_at,
    until: team.end && team.updated_at,
    title: team.title,
    doing: activity.get(team.id),
  };
}

function fleetRows(view: OptimizeView, activity: Activity): Row[] {
  if (!view.baseline) {
    const title = 'scoring the baseline';
    return [{ ...AT_WORK, name: 'run', stage: 'set-up', since: view.started_at, title }];
  }
  return view.coders.map(({ id, stage, since, strategy, remark }) => ({
    name: id,
    stage,
    end: stage === 'ended' ? 'cancelled' : null,
    since,
    until: stage === 'ended' ? since : null,
    title: [strategy, remark].filter(Boolean).join('; '),
    doing: activity.get(id),
  }));
}

function ticketRows({ config, step, wait, started_at }: TicketView, activity: Activity): Row[] {
  const stage = wait?.hash ? 'checkpoint' : (step?.name ?? 'set-up');
  const since = step?.at ?? started_at;
  return [
    {
      ...AT_WORK,
      name: 'ticket',
      stage,
      since,
      title: config.ticket.title,
      doing: activity.get(null),
    },
  ];
}

/** Who is at work: teams, coders, or the run itself. */
export function rowsOf(view: RunView, activity: Activity): Row[] {
  if (view.finished_at !== null) return [];
  if (view.job === 'optimize') return fleetRows(view, activity);
  if (view.job === 'ticket') return ticketRows(view, activity);

  const iteration = view.iterations.at(-1);
  if (iteration?.teams.length) return iteration.teams.map((team) => teamRow(team, activity));

  const work = { ...AT_WORK, doing: activity.get(null) };
  if (!iteration) {
    const title = 'cloning the repo and running its suite';
    return [{ ...work, name: 'run', stage: 'set-up', since: view.started_at, title }];
  }
  if (iteration.audit || iteration.audit_failure) return [];
  const title = 'looking for what is worth a team';
  return [{ ...work, name: 'run', stage: 'audit', since: iteration.started_at, title }];
}
