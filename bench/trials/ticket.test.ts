import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { packageFile } from '../../system/paths.js';
import { startCih } from '../../test/support/cih.js';
import { expectExportable } from '../../test/support/published.js';
import { commit, git } from '../../test/support/repo.js';
import { writeFiles } from '../../test/support/scratch.js';
import { research, ticketStage } from '../../test/support/ticket.js';

const TYPESCRIPT = {
  '.gitignore': 'node_modules\n',
  'package.json': '{"devDependencies": {"typescript": "*"}}',
  'tsconfig.json': '{"compilerOptions": {"strict": true, "types": []}, "include": ["src"]}',
  'src/hour.ts': 'export const hour: number = 3;\n',
  'src/old.ts': 'export {};\n',
};

test('a plan waits with no process running, and only a decision on that plan moves it', async () => {
  const run = ticketStage({ researcher: [research('Plan one'), research('Plan two')] });
  const full = () => run.command('ticket', 'full', run.ticket, ...run.flags);

  const first = await full();
  expect(first.status, first.stderr).toBe(3);
  expect(first.json).toMatchObject({
    job: 'ticket',
    waiting_for: 'plan_approval',
    plan: 'Plan one',
  });
  expect((await full()).json.checkpoint).toBe(first.json.checkpoint);
  expect((await run.command('resume')).status).toBe(3);

  const second = await run.command('reject', '--feedback', 'Think of time zones.');
  expect(second.json).toMatchObject({ waiting_for: 'plan_approval', plan: 'Plan two' });
  expect(run.calls('researcher')[1].prompt).toMatch(/Plan one[\s\S]*Think of time zones/);

  const stale = await run.command('approve', first.json.checkpoint);
  expect([stale.status, stale.stderr]).toEqual([1, expect.stringContaining('is stale')]);
  expect(run.calls('executor')).toEqual([]);
});

test("a change survives a kill and the user's commits, and reaches the checkout only when it fits", async () => {
  const run = ticketStage(
    {
      researcher: research('Plan one'),
      executor: [
        { files: { 'src/hour.ts': "export const hour: number = 'nine';\n" } },
        { files: { 'src/hour.ts': 'export const hour: number = 9;\n' } },
        { files: { 'src/old.ts': null, 'src/new.ts': 'export const zone = 1;\n' }, after: ['go'] },
      ],
    },
    TYPESCRIPT,
  );
  const { repo } = run;
  mkdirSync(join(repo, 'node_modules/.bin'), { recursive: true });
  symlinkSync(packageFile('node_modules/.bin/tsc'), join(repo, 'node_modules/.bin/tsc'));
  await run.command('ticket', 'full', run.ticket, ...run.flags);

  const proposed = await run.command('approve');
  expect(proposed.json, proposed.stderr).toMatchObject({
    waiting_for: 'change_approval',
    files: ['src/hour.ts'],
  });
  expect(run.calls('executor')[1].input.feedback.join()).toMatch(/src\/hour\.ts.*TS2322/);
  expect(proposed.stderr).toContain('+export const hour: number = 9;');

  // The user commits meanwhile, and the run is killed under the executor.
  commit(repo, { 'src/theirs.ts': 'export {};\n' });
  const where = ['--state-dir', run.stateDir];
  const killed = startCih(['reject', '--feedback', 'Add the zone.', ...where], { env: run.env });
  await run.reached('executor', 3);
  killed.child.kill('SIGKILL');
  await killed.done;
  run.release('go');
  expect((await run.command('reject', '--feedback', 'Add the zone.')).status).toBe(3);
  expect(run.calls('executor').at(-1).input.feedback).toEqual(['Add the zone.']);
  expect(git(repo, 'status', '--porcelain')).toBe('');

  writeFiles(repo, { 'src/hour.ts': '// mine\n' });
  const clash = await run.command('approve');
  expect([clash.status, clash.stderr]).toEqual([1, expect.stringMatching(/cih: .*src\/hour\.ts/s)]);
  expect(git(repo, 'status', '--porcelain')).toBe(' M src/hour.ts');

  git(repo, 'checkout', 'src/hour.ts');
  const head = git(repo, 'rev-parse', 'HEAD');
  expect((await run.command('approve')).json).toMatchObject({
    status: 'done',
    applied: true,
    stopped_detail: expect.stringContaining(`your checkout ${repo},`),
  });
  expect(git(repo, 'status', '--porcelain').split('\n')).toEqual([
    ' M src/hour.ts',
    ' D src/old.ts',
    '?? src/new.ts',
  ]);
  expect(git(repo, 'for-each-ref', '--format=%(objectname)')).toBe(head);
  expect((await run.command('approve')).status).toBe(1);
  expect((await expectExportable(run.stateDir))['report.html']).toContain('Plan one');
});
