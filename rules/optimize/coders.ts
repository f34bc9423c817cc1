import type { AgentSettings } from '../../schemas/agent-settings.js';
import type { OptimizeConfig } from '../../schemas/optimize/config.js';
import type { Coder } from '../../schemas/optimize/fleet.js';
import type { Archived, CoderState, OptimizeState } from '../../schemas/optimize/state.js';
import type { AgentGroup } from '../role-agents.js';
import { NO_STREAKS } from './watchdog.js';

const AGENTS: Record<Coder['adapter'], AgentSettings['agent']> = {
  litellm_loop: 'api',
  cli_subprocess: 'command',
  scripted: 'recorded',
  external: 'external',
};

function coderNamed({ coders }: OptimizeConfig, id: string): Coder {
  const coder = coders.find((each) => each.id === id);
  if (!coder) throw new Error(`the fleet has no coder ${id}`);
  return coder;
}

/** A scripted coder costs nothing, so no budget holds it back. */
export function isFree(config: OptimizeConfig, id: string): boolean {
  return coderNamed(config, id).adapter === 'scripted';
}

/** Coders of one model cost about the same, and a fleet may mix cheap models with expensive ones. */
export function priceKeyOf(config: OptimizeConfig, id: string): string {
  const { adapter, model } = coderNamed(config, id);
  return `coder ${adapter} ${model}`;
}

/** A coder as one of the agents that every job uses. */
export function agentOfCoder(config: OptimizeConfig, id: string): AgentSettings {
  const { adapter, command, script, model } = coderNamed(config, id);
  return {
    agent: AGENTS[adapter],
    agent_command: command ?? null,
    recording: script ?? null,
    model: model ?? null,
    role_agents: [],
    model_prices: config.model_prices,
    agent_timeout: config.iteration_timeout_seconds,
    agent_idle_timeout: config.iteration_timeout_seconds,
    sandbox: config.sandbox,
  };
}

/** The coders that are real agents. */
export function fleetAgentGroups(config: OptimizeConfig): (AgentGroup & { label: string })[] {
  return config.coders
    .filter(({ id }) => !isFree(config, id))
    .map(({ id }) => ({
      settings: agentOfCoder(config, id),
      roles: ['coder'],
      label: `Coder ${id}`,
    }));
}

/** Coders with no strategy of their own take the problem's in turn. */
export function initialCoders({ coders, problem }: OptimizeConfig): CoderState[] {
  const own = coders.map(({ strategy }) => strategy);
  const untaken = problem.strategies.filter((strategy) => !own.includes(strategy));
  const offered = untaken.length > 0 ? untaken : problem.strategies;

  let taken = 0;
  return coders.map(({ id, strategy }) => ({
    id,
    strategy: strategy ?? offered[taken++ % offered.length] ?? null,
    ended: false,
    streaks: NO_STREAKS,
    lastEntry: null,
    feedback: [],
  }));
}

export function activeCoders({ coders }: OptimizeState): CoderState[] {
  return coders.filter(({ ended }) => !ended);
}

/** Whether the champion has stood for `plateau_iterations`. */
export function isOverdue({ run, iteration, lastMove }: OptimizeState): boolean {
  return iteration - lastMove >= run.config.plateau_iterations;
}

/** The archived candidates that the last iteration improved. */
export function advancing({ archive = [], iteration }: OptimizeState): Archived[] {
  return archive.filter((each) => each.advanced && each.iteration === iteration);
}

/** An archived candidate may yet overtake the champion, as long as each iteration improves it. */
export function isPlateau(state: OptimizeState): boolean {
  return isOverdue(state) && advancing(state).length === 0;
}

/** Who moves to which untried strategy at a plateau. */
export function strategyChanges(state: OptimizeState): { coder: CoderState; strategy: string }[] {
  const { strategies } = state.run.config.problem;
  const untried = [...new Set(strategies)].filter((each) => !state.strategiesTried.includes(each));

  return activeCoders(state).flatMap((coder, at) => {
    const strategy = untried[at];
    return strategy === undefined ? [] : [{ coder, strategy }];
  });
}
