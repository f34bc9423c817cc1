import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { isOwned } from '../../client/runs.js';
import { shellWord } from '../../rules/text.js';
import { readView } from '../../state/journal.js';
import { cih, until } from '../support/cih.js';
import { needs } from '../support/needs.js';
import { audit, FIXES } from '../support/project.js';
import { ONE_ITERATION, scriptedRun } from '../support/scripted-run.js';
import { inTerminal } from '../support/terminal.js';

const HOSTILE = 'Fix\u001b]2;taken\u0007\u001b[41m 日本語\u001b[?1049l\u009b5m\r for good';
const COLOUR = new RegExp(`${'\u001b'}\\[[\\d;]*m`);

function hostileAudit() {
  const found = audit('a');
  found.opportunities[0].title = HOSTILE;
  return found;
}

test('with no terminal, bare cih prints its help', async () => {
  const { status, stdout } = await cih([]);
  expect([status, stdout]).toEqual([0, expect.stringMatching(/Usage: cih[\s\S]*attach/)]);
});

describe.runIf(needs('tmux'))('in a terminal', () => {
  test('a run is started, steered, left, taken up again and reviewed in the session', async () => {
    const run = scriptedRun({
      cost: 0.5,
      audits: [hostileAudit()],
      'a/planner': { after: ['go'] },
      ...FIXES,
    });
    const options = {
      cwd: run.repo,
      env: { ...run.env, XDG_STATE_HOME: run.folder, NO_COLOR: '1' },
    };
    const first = inTerminal([], options);
    await first.shows(/no run here yet/);

    first.type('/ru\t--mode f\t--iterat\t');
    await first.shows(/› \/run --mode fixed-N --iterations\n/);
    first.enter(
      `1 --state-dir ${shellWord(run.stateDir)} --agent-command ${shellWord(run.agentCommand)}`,
    );
    await run.reached('a/planner');
    await first.shows(/● a plan +\w+ +Fix 日本語.* for good\n/);
    await first.shows(/running · iteration 1\/1 · 0 merged · \$0\.50 of \$50\.00/);

    first.enter('Keep the names as they are.');
    first.paste('Two lines,\n/stop\n');
    await first.shows(/› Two lines,\n {2}\/stop\n/);
    first.press('Enter');
    await first.shows(/2 directives/);

    first.resize(40, 12);
    await first.shows(
      /\n● a plan .*…\n─{40}\n› .*\n─{40}\nrunning {2}#1\/1 {2}0 merged {2}\$0\.50\/\$50\n$/,
    );
    first.resize(100, 30);

    first.press('C-c');
    await first.shows(/The run is in this process/);
    first.press('C-c');
    await first.shows(/The run is saved[\s\S]*exit 130\ncooked/);
    expect(await isOwned(run.stateDir)).toBe(false);
    expect([first.fact('alternate_on'), first.fact('cursor_flag')]).toEqual(['0', '1']);
    expect(first.fact('pane_title')).not.toContain('taken');
    expect(first.raw()).not.toMatch(COLOUR);
    expect(first.raw()).not.toContain('\u009b');

    const second = inTerminal(['attach', '--state-dir', run.stateDir], { env: run.env });
    await second.shows(/No process is running this run[\s\S]*not running · iteration 1/);
    second.enter('/approve');
    await second.shows(/nothing in \S+ waits for approval/);
    expect([await isOwned(run.stateDir), run.calls('a/planner').length]).toEqual([false, 1]);

    run.release('go');
    second.enter('/resume');
    const executor = await run.reached('a/executor');
    expect(executor.prompt).toContain('Keep the names as they are.');
    expect(executor.input.steering).toEqual(['Keep the names as they are.', 'Two lines,\n/stop']);

    await second.shows(/ended: completed · iteration 1\/1 · 1 merged/);
    second.enter('/diff a');
    await second.shows(/lib\/a\.py {2}\+1 -1[\s\S]*\n\+ {4}return n \* 2/);
    expect(second.raw()).toContain('\u001b[32m    return n * 2');
    second.enter('/quit');
    await second.shows(/1 change landed[\s\S]*exit 0\ncooked/);
    const sources = (await readView(run.stateDir))?.steering.map(({ source }) => source);
    expect(sources).toEqual(['session', 'session']);
  }, 400_000);

  test('cih run shows live progress, and goes on when those who attached to it leave', async () => {
    const run = scriptedRun({ 'high-planner': { after: ['go'] } });
    const where = ['--state-dir', run.stateDir];
    const stdout = join(run.folder, 'stdout');
    const flags = [
      '--target-repo',
      run.repo,
      '--agent-command',
      run.agentCommand,
      '--json',
      '--yes',
    ];
    const owner = inTerminal(['run', ...ONE_ITERATION, ...where, ...flags], {
      env: run.env,
      stdout,
    });
    await run.reached('high-planner');

    const call = await until(async () => (await readView(run.stateDir))?.calls_running[0]);
    writeFileSync(join(run.stateDir, 'calls', call.key, 'activity'), 'Read \u001b[2Jlib/a.py\n');
    await owner.shows(/auditing \w+\n\n● run audit .* · Read lib\/a\.py\nrunning · iteration 1\/1/);

    const piped = cih(['attach', ...where]);
    const guest = inTerminal(['attach', ...where]);
    await guest.shows(/in another process/);
    guest.enter('/budget 12');
    await owner.shows(/session: New limits: budget_usd 12\.\n\n● run audit .*\n.* of \$12\.00/);
    process.kill(guest.pid(), 'SIGTERM');
    await guest.shows(/The run goes on[\s\S]*exit 130\ncooked/);
    expect(guest.fact('alternate_on')).toBe('0');

    run.release('go');
    expect(await owner.shows(/exit 0/)).not.toMatch(/● run|running ·/);
    expect(JSON.parse(readFileSync(stdout, 'utf8')).stopped_reason).toBe('completed');

    const followed = await piped;
    expect([followed.status, followed.stdout]).toEqual([0, expect.stringContaining('completed')]);
    expect(followed.stderr).toContain('session: New limits');
    expect(followed.stderr).not.toContain('\u001b');
  }, 400_000);
});
