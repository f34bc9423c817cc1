import { Command } from 'commander';
import { expect, onTestFinished, test, vi } from 'vitest';
import { addValidate } from '../../../cli/ticket/validate.js';
import { packageFile } from '../../../system/paths.js';

const TICKET = packageFile('examples', 'ticket', 'ticket.md');

async function validate(...args: string[]) {
  const write = vi.spyOn(process.stdout, 'write').mockReturnValue(true);
  onTestFinished(() => write.mockRestore());
  const command = new Command();
  addValidate(command);
  await command.parseAsync(['validate', ...args], { from: 'user' });
  const status = process.exitCode ?? 0;
  process.exitCode = undefined;
  return { status, stdout: String(write.mock.lastCall?.[0]) };
}

test('checks each ticket against the profile, and exits with 2 if one is bad', async () => {
  const own = await validate(
    TICKET,
    '--json',
    '--target-repo',
    packageFile('examples/ticket/project'),
  );
  const cht = await validate('missing.md', TICKET, '--profile', 'cht');

  expect(own.status).toBe(0);
  expect(JSON.parse(own.stdout)).toMatchObject({
    profile: 'visit-reminders',
    tickets: [{ valid: true, ticket: { files: ['src/reminders.js'] } }],
  });
  expect(cht.status).toBe(2);
  expect(cht.stdout).toMatch(
    /^missing.md:1: cannot read.*\n.*ticket.md:5: domain must be one of auth/,
  );
});
