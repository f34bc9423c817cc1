import { homedir } from 'node:os';
import { expect, test } from 'vitest';
import { wordsOf } from '../../../cli/session/commands/flags.js';
import { completions, interpret } from '../../../cli/session/commands/index.js';
import { fold } from '../../../state/fold/index.js';
import { stdout } from '../../../system/terminal.js';
import { sampleEvents, sampleRun } from '../../views/report/sample-run.js';

const all = sampleEvents({ finished: false });
const view = fold(all.slice(0, all.findLastIndex(({ stage }) => stage === 'gate') + 1));
view.directives = [1, 12].map((number) => ({ number, text: 'Be brief.' }));
const [entry] = Object.values(sampleRun().ledger);
view.ledger = {
  abc123: { ...entry, fp: 'abc123', state: 'open', value: 0.9, title: 'Fix it' },
  def456: { ...entry, fp: 'def456', state: 'open', value: 0, title: 'Worth no team' },
};
const runningTeam = view.iterations[0].teams.at(-1).id;

/** The orders that an entered line gives. */
async function ordersOf(line: string) {
  const orders = [];
  const run = { poll() {}, requireView: () => view, order: (order) => orders.push(order) };
  const { command, rest } = interpret(line);
  await command.run({ requireRun: () => run, show() {} }, rest);
  return orders;
}

/** All that a command shows or prints. */
async function answerTo(line: string) {
  const lines = [];
  const requireRun = () => ({ stateDir: '/state', requireView: () => view });
  const show = (shown) => lines.push(...shown.map((spans) => spans.map((s) => s.text).join('')));
  const restore = stdout.redirect((text) => lines.push(...text.split('\n')));
  const { command, rest } = interpret(line);
  try {
    await command.run({ requireRun, show }, rest);
  } finally {
    restore();
  }
  return lines;
}

const offered = (line: string, run = view) => completions(line, run).map(({ word }) => word);

test.each([
  ["Don't touch $HOME; ever", { type: 'steer', text: "Don't touch $HOME; ever" }],
  ['/steer /api is frozen', { type: 'steer', text: '/api is frozen' }],
  ['/withdraw 1', { type: 'withdraw', directive: 1 }],
  ['/focus error messages, docs', { type: 'focus', areas: ['error messages', 'docs'] }],
  ['/focus', { type: 'focus', areas: [] }],
  [`/cancel ${runningTeam}`, { type: 'cancel_team', team: runningTeam }],
  ['/drop abc', { type: 'drop', fp: 'abc123' }],
  ['/pause', { type: 'pause' }],
  ['/stop', { type: 'stop', when: 'now' }],
  ['/stop --after-iteration', { type: 'stop', when: 'after_iteration' }],
  ['/budget $12.5', { type: 'limits', limits: { budget_usd: 12.5 } }],
  ['/budget --max-duration 2h', { type: 'limits', limits: { max_duration: 7200 } }],
])('%s gives its order', async (line, order) => {
  expect(await ordersOf(line)).toEqual([order]);
});

test.each([
  ['/stpo', /\/stpo is not a command/],
  ['/stop the refactoring', /name one time to stop: now, after-iteration/],
  ['/pause for lunch', /takes no arguments/],
  ['/cancel', new RegExp(`name one coder or running team: ${runningTeam}$`)],
  ['/budget lots', /budget_usd/],
  ['/budget 5 --state-dir another', /unknown option '--state-dir'/],
  ['/run --no-such-flag', /unknown option '--no-such-flag'/],
  ['/run --test-command make && rm x', /put && in quotes/],
  ['/run none.yaml', /none\.yaml.*(not exist|no such)/i],
  ['/run --budget-usd 5 none.md', /none\.md.*(not exist|no such)/is],
  ['/run fleet.yaml --mode fixed-N', /unknown option '--mode'/],
  ['/run #12 --mode fixed-N', /unknown option '--mode'/],
  ['/run the tests', /the is no fleet/],
  ['/ticket', /missing required argument/],
  ['/champion', /has no champion/],
  ['/approve', /nothing in \S+ waits for approval/],
  ['/reject too big', /nothing in \S+ waits for approval/],
])('%s is refused with its reason', async (line, reason) => {
  await expect(ordersOf(line)).rejects.toThrow(reason);
});

test('/status gives each directive once', async () => {
  const directives = (await answerTo('/status')).filter((line) => line.startsWith('Directive'));
  expect(directives).toEqual(['Directive 1: Be brief.', 'Directive 12: Be brief.']);
});

test('/status gives the usage by role', async () => {
  expect(await answerTo('/status')).toContainEqual(expect.stringMatching(/^executor +2 +240K/));
});

test("a command's own help goes to the session, not the terminal", async () => {
  expect(await answerTo('/run --help')).toContainEqual(expect.stringContaining('--budget-usd'));
});

test('/help has its descriptions in one column', async () => {
  const lines = (await answerTo('/help')).filter((line) => line.startsWith('/'));
  const columns = lines.map((line) => /^.* {2}/.exec(line)?.[0].length);
  expect([...new Set(columns)]).toEqual([expect.any(Number)]);
});

test('flags are split as a shell would, with nothing but the home folder expanded', () => {
  const words = wordsOf(`--brief "cost $5 or $MORE" ~/runs 'a  b' *.env`);
  expect(words).toEqual(['--brief', 'cost $5 or $MORE', `${homedir()}/runs`, 'a  b', '*.env']);
  expect(wordsOf(`"run \${A}b \${}"`)).toEqual([`run \${A}b \${}`]);
});

test('commands, flags, their values and what the run holds are completed', () => {
  expect(offered('/st')).toEqual(['/status', '/steer', '/stop']);
  expect(offered('/run --budget')).toEqual(['--budget-cap', '--budget-usd']);
  expect(offered('/run --mode ')).toEqual(['fixed-N', 'until-converged']);
  expect(offered('/budget --co')).toEqual(['--coder-budget-usd']);
  expect(offered('/run 12 --compile-c')).toEqual(['--compile-command']);
  expect(offered('/run fleet.yaml --plateau')).toContain('--plateau-iterations');
  expect(offered('/run --brief ')).toEqual([]);
  expect(offered('/cancel ')).toEqual([runningTeam]);
  expect(offered('/cancel ', null)).toEqual([]);
  expect(offered('stop')).toEqual([]);
});

test('a team id that several iterations used names each of their changes', () => {
  const twice = sampleRun({ iterations: 2 });
  const { id } = twice.iterations[1].teams[0];
  twice.iterations[0].teams[0].id = id;
  expect(offered('/diff ', twice)).toEqual(expect.arrayContaining([id, `1/${id}`]));
});

test('/drop offers only the opportunities that can still earn a team', () => {
  expect(offered('/drop ')).toEqual(['abc123']);
});
