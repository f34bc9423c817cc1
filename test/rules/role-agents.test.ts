import { expect, it } from 'vitest';
import { agentGroups, settingsFor } from '../../rules/role-agents.js';
import { configWith } from '../support/agent-call.js';

it.each([
  [[], 'claude', 'opus'],
  [['executor=command'], 'claude', 'opus'],
  [['planner=claude'], 'claude', 'opus'],
  [[' Planner = Claude:haiku'], 'claude', 'haiku'],
  [['planner=command'], 'command', null],
  [['planner=claude:haiku', 'planner=command:qwen3:8b'], 'command', 'qwen3:8b'],
])('with %j, gives the planner %s and the model %s', (role_agents, agent, model) => {
  const settings = configWith({ model: 'opus', role_agents });

  expect(settingsFor(settings, 'planner')).toMatchObject({ agent, model });
});

it('lets a command play every role, unless it is given roles of its own', () => {
  const agents = (role_agents: string[]) =>
    agentGroups(configWith({ agent_command: 'mine', role_agents })).map(
      ({ settings, roles }) => `${settings.agent} ${roles.length}`,
    );

  expect(agents([])).toEqual(['command 5']);
  expect(agents(['planner=claude'])).toEqual(['command 4', 'claude 1']);
  expect(agents(['planner=command'])).toEqual(['claude 4', 'command 1']);
});

it.each([
  ['planner', /ROLE=AGENT:MODEL/],
  ['planner=claude:', /ROLE=AGENT:MODEL/],
  ['boss=claude', /no such role.*high-planner/],
  ['planner=haiku', /no such agent.*claude/],
])('refuses %s', (entry, message) => {
  expect(() => agentGroups(configWith({ role_agents: [entry] }))).toThrow(message);
});
