import { count } from '../../rules/text.js';
import type { ImproveConfig } from '../../schemas/improve/config.js';
import { dollars, oneLine } from '../../system/text.js';

function duration(seconds: number): string {
  if (seconds % 3600 === 0) return count(seconds / 3600, 'hour');
  return seconds % 60 === 0 ? count(seconds / 60, 'minute') : count(seconds, 'second');
}

function ending({ iterations, max_iterations, convergence_dry_streak }: ImproveConfig): string {
  if (iterations !== null)
    return `after ${count(Math.min(iterations, max_iterations), 'iteration')}`;
  const dry = count(convergence_dry_streak, 'audit');
  return `after ${dry} in a row with nothing worth doing, or ${count(max_iterations, 'iteration')}`;
}

/** What the person agrees to. */
export function summaryOf(config: ImproveConfig): string {
  const caps = [
    dollars(config.budget_usd),
    config.max_duration !== null && duration(config.max_duration),
    config.budget_cap !== null && `${count(config.budget_cap, 'change')} attempted`,
  ];
  const rows = {
    Repo: config.target_repo,
    Focus: config.focus_areas.join(', ') || 'anything',
    Brief: config.brief,
    'Off limits': config.forbidden_paths.join(', '),
    'Least value': String(config.value_threshold),
    Ends: ending(config),
    'At most': caps.filter(Boolean).join(', '),
    Agents: [config.agent, ...config.role_agents].join(', '),
    Result: 'a new branch; your checkout stays as it is, and nothing is pushed',
  };
  return Object.entries(rows)
    .filter(([, text]) => text !== '')
    .map(([label, text]) => `  ${label.padEnd(12)} ${oneLine(text, 300)}`)
    .join('\n');
}
