import { cpSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Refusal, startTicket } from '../../client/index.js';
import { shellWord } from '../../rules/text.js';
import { statePaths } from '../../state/paths.js';
import { api, onlyVariables } from '../support/agents.js';
import { cih } from '../support/cih.js';
import { startHttpServer, startMcpServer, textResult, tool } from '../support/mcp.js';
import { withMemory } from '../support/memory.js';
import { startModelApi, turns } from '../support/model-api.js';
import { needs } from '../support/needs.js';
import { FIXES } from '../support/project.js';
import { git } from '../support/repo.js';
import { writeFiles } from '../support/scratch.js';
import { inTerminal } from '../support/terminal.js';
import { research, TICKET, ticketStage } from '../support/ticket.js';

test("research shows the researcher the servers' passages and the memory, and lists its sources", async () => {
  const run = ticketStage({ researcher: research('Plan one') });
  withMemory(run.repo);
  const docs = await startMcpServer([tool('search_docs')], () =>
    textResult('Hours are local. https://docs.example/hours'),
  );
  const down = await startHttpServer((_request, response) => response.writeHead(503).end());
  const servers = ['--mcp-server', `docs=${docs.url}`, '--mcp-server', `code=${down}`];

  const { json, stderr } = await run.command(
    'ticket',
    'research',
    run.ticket,
    ...run.flags,
    ...servers,
  );

  expect(json, stderr).toMatchObject({ status: 'done', plan: 'Plan one' });
  expect(json.findings).toMatch(
    /docs .*1 passage[\s\S]*code .* is down[\s\S]*Memory: agent-memory/,
  );
  expect(run.calls('researcher')[0].prompt).toMatch(/Hours are local[\s\S]*localHour/);
  expect(run.calls('researcher')[0].input.ticket.domain).toBe('reminders');
});

test.runIf(needs('tmux'))(
  "in a terminal it asks, with a coloured diff and the gate's verdict",
  async () => {
    const run = ticketStage({ researcher: research('Double it'), executor: FIXES['a/executor'] });
    const args = ['ticket', 'full', run.ticket, ...run.flags, '--state-dir', run.stateDir];
    const terminal = inTerminal(args, { env: run.env });

    await terminal.shows(/Double it[\s\S]*Approve this plan/);
    terminal.enter('Not this');
    await terminal.shows(/send what you typed as the feedback/);
    terminal.enter('no');
    await terminal.shows(/> no\s+Approve this plan/);
    terminal.enter('no');
    await terminal.shows(/What should be different/);
    terminal.enter('Be brief.');
    await terminal.shows(/Be brief[\s\S]*Approve this plan/);
    terminal.enter('Keep the API?\ryes');
    await terminal.shows(/API\?\s+yes\s+Reject it, and send/);
    terminal.enter('y');
    await terminal.shows(/Rejected[^>]*Approve this plan[^>]*>\s*$/);
    expect(run.calls('researcher')[2].input.feedback).toEqual(['Be brief.', 'Keep the API?\nyes']);
    terminal.enter('y');
    await terminal.shows(/Gate: proven[\s\S]*Write this change/);
    expect(terminal.raw()).toContain('\u001b[32m+    return n * 2');
    expect(git(run.repo, 'status', '--porcelain')).toBe('');

    terminal.enter('yes');
    await terminal.shows(/from the top of the repo:\s+lib\/a\.py[\s\S]*exit 0\s+cooked/);
    expect(readFileSync(join(run.repo, 'lib/a.py'), 'utf8')).toContain('n * 2');
  },
);

test.runIf(needs('tmux'))(
  'the session starts a ticket, and offers plain text as the feedback',
  async () => {
    const run = ticketStage({ researcher: research('Double it') });
    const terminal = inTerminal(['attach', '--state-dir', run.stateDir], { env: run.env });
    await terminal.shows(/no run here yet/);

    terminal.enter(`/run ${[run.ticket, ...run.flags].map(shellWord).join(' ')}`);
    await terminal.shows(/Double it[\s\S]*\/approve, or type/);
    terminal.enter('Be brief.\\\rKeep the API.');
    await terminal.shows(/› \/reject Be brief\.\n {2}Keep the API\.\n/);
    terminal.press('Enter');

    expect((await run.reached('researcher', 2)).input.feedback).toEqual([
      'Be brief.\nKeep the API.',
    ]);
    terminal.enter('/quit');
    await terminal.shows(/exit 0/);
  },
);

test('a program approves only by hash, and a change that never compiles reaches nobody', async () => {
  const { ticket, repo, stateDir, agentCommand, calls, command } = ticketStage({
    researcher: research('Break it'),
    executor: { files: { 'lib/a.py': 'def double(:\n' } },
  });
  vi.stubEnv('CIH_SANDBOX', 'off');
  onTestFinished(() => void vi.unstubAllEnvs());
  const settings = { target_repo: repo, state_dir: stateDir, agent_command: agentCommand };
  const run = await startTicket(ticket, { ...settings, compile_retries: 0 });
  onTestFinished(() => run.leave());

  const { checkpoint } = await run.result();
  await expect(run.approve('0123456789abcdef')).rejects.toThrow(Refusal);
  const unseen = await command('approve');
  expect([unseen.status, unseen.json.checkpoint]).toEqual([3, checkpoint]);

  await run.approve(checkpoint);
  expect(await run.result()).toMatchObject({
    status: 'failed',
    stopped_detail: expect.stringContaining('SyntaxError'),
  });
  expect(git(repo, 'status', '--porcelain')).toBe('');

  const resumed = await command('resume', '--compile-command', 'test -d lib');
  expect(resumed.stderr).toContain('Compile check: passed (test -d lib)');
  expect(calls('executor')).toHaveLength(1);
});

test('of two tickets in a repo, a bare decision is about the one seen last, and never an unseen one', async () => {
  const { folder, repo, ticket, flags, env, calls } = ticketStage({ researcher: research('Plan') });
  const options = { cwd: repo, env: { ...env, XDG_STATE_HOME: join(folder, 'home') } };

  const started = await cih(['ticket', 'full', ticket, ...flags, '--detach', '--json'], options);
  const stateDir: string = JSON.parse(started.stdout).state_dir;
  const log = join(stateDir, 'cih.log');
  await vi.waitFor(() => expect(readFileSync(log, 'utf8')).toContain('waits for you'), 60_000);
  // A copy stands for a run that is later by its name, and was seen long ago.
  const later = join(dirname(stateDir), 'run-99990101-000000-0000');
  cpSync(stateDir, later, { recursive: true });
  utimesSync(statePaths(later).identity, 1, 1);

  const unseen = await cih(['approve', '--json'], options);
  expect([unseen.status, JSON.parse(unseen.stdout).state_dir]).toEqual([3, stateDir]);
  expect(unseen.stderr).toMatch(/Another ticket waits.*run-9999[\s\S]*nothing was decided/);
  expect(calls('executor')).toEqual([]);
});

test('research takes its repo, provider and key from .env, and stores no key', async () => {
  const { folder, repo, stateDir, ticket } = ticketStage({});
  const key = 'sk-ant-dummy-0123456789abcdefghij';
  writeFileSync(ticket, TICKET.replace('reminders', 'messaging'));
  writeFiles(folder, {
    '.env': `CHT_CORE_PATH=${repo}\r\nLLM_PROVIDER=Anthropic\r\nANTHROPIC_API_KEY=${key}\r\n`,
  });
  const docs = await startMcpServer([tool('ask_question')], () => textResult('Nothing.'));
  const mock = await startModelApi(
    turns(api.answers({ findings: 'It is the clock.', plan: '1. Fix it.' })),
  );
  onTestFinished(mock.close);

  const env = onlyVariables({
    ...api.environment(mock.url),
    ANTHROPIC_API_KEY: undefined,
    MCP_SERVER_URL: docs.url,
  });
  const { status, stdout, stderr } = await cih(
    ['ticket', 'research', ticket, '--state-dir', stateDir],
    { cwd: folder, env },
  );

  expect(status, stderr).toBe(0);
  expect(stdout).toMatch(/It is the clock[\s\S]*not configured[\s\S]*1\. Fix it/);
  expect(docs.requests.length).toBeGreaterThan(0);
  expect(readFileSync(join(stateDir, 'events.jsonl'), 'utf8')).not.toContain(key);
});
