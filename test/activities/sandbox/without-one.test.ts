import { chmodSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { callAgent } from '../../../activities/agents/call.js';
import { checkAgents } from '../../../activities/agents/check.js';
import { BadInput } from '../../../schemas/errors.js';
import { configWith, newRun } from '../../support/agent-call.js';
import { setEnvironment } from '../../support/sandbox.js';
import { newScope, scratch, writeFiles } from '../../support/scratch.js';

const DUMMY = 'dummy-4fQ9zL27xW';
const DONE = `echo '{"summary": "done"}'`;

/** As on a system that forbids user namespaces: the program is there, and does not start. */
function breakBubblewrap() {
  const folder = scratch();
  writeFiles(folder, { bwrap: '#!/bin/sh\necho "bwrap: no namespaces" >&2; exit 1\n' });
  chmodSync(join(folder, 'bwrap'), 0o755);
  setEnvironment({ PATH: folder + delimiter + process.env.PATH });
}

describe.runIf(process.platform === 'linux')('where no sandbox starts', () => {
  const check = (sandbox: 'auto' | 'require' | 'off') => {
    breakBubblewrap();
    const settings = configWith({ agent_command: 'true', sandbox });
    return checkAgents({ settings }, newScope());
  };

  it('`require` is bad input', async () => {
    const error = await check('require').catch((thrown) => thrown);

    expect(error).toBeInstanceOf(BadInput);
    expect(error.message).toMatch(/a sandbox is required.*no namespaces.*--sandbox auto/);
  });

  it('`auto` warns, and `off` does not', async () => {
    expect((await check('auto')).notes.join()).toMatch(/No sandbox: .*no namespaces/);
    expect((await check('off')).notes.join()).not.toContain('sandbox');
  });

  it('a changed target is reported once, and the work is kept', async () => {
    breakBubblewrap();
    const { call } = await newRun({
      agent_command: `echo more >> "$TARGET/greeting.txt"; git -C "$TARGET" tag v1; ${DONE}`,
    });
    const { root } = call('executor').run.target;
    writeFiles(root, { 'greeting.txt': 'edited before the run\n', 'notes.txt': 'mine' });
    setEnvironment({ TARGET: root });

    expect(await callAgent(call('executor'), newScope())).toMatchObject({
      kind: 'answered',
      notes: [expect.stringContaining(': refs/tags/v1, greeting.txt. If that was not you')],
    });
    expect(await callAgent(call('executor'), newScope())).not.toHaveProperty('notes');
  });
});

describe('with the sandbox off', () => {
  it('set-up gets no model key, and its other secrets are redacted', async () => {
    setEnvironment({ ANTHROPIC_API_KEY: 'dummy', DB_PASSWORD: DUMMY });
    const setup_command = 'echo "<$ANTHROPIC_API_KEY> <$DB_PASSWORD>"; exit 1';
    const { call } = await newRun({ agent_command: DONE, setup_command, sandbox: 'off' });

    expect(await callAgent(call('executor'), newScope())).toMatchObject({
      detail: expect.stringContaining('<> <[secret DB_PASSWORD]>'),
    });
  });

  it('edits that hold a secret of a copied .env are discarded', async () => {
    const { call, base, inClone } = await newRun(
      { agent_command: `cp .env settings.ini; ${DONE}`, copy_files: ['.env'], sandbox: 'off' },
      { '.gitignore': '.env\n' },
    );
    const executor = call('executor');
    writeFiles(executor.run.target.root, { '.env': `export API_TOKEN="${DUMMY}" # mine\n` });

    expect(await callAgent(executor, newScope())).toMatchObject({
      kind: 'invalid',
      detail: expect.stringContaining('settings.ini holds the value of API_TOKEN'),
      commit: base,
    });
    expect(inClone('cat-file', '--batch-all-objects', '--batch')).not.toContain(DUMMY);
    expect(inClone('fsck', '--no-dangling')).toBe('');
  });

  it('a value that the repo holds already may be used again', async () => {
    setEnvironment({ API_TOKEN: DUMMY });
    const { call, inClone } = await newRun(
      { agent_command: `cp example.ini copy.ini; ${DONE}`, sandbox: 'off' },
      { 'example.ini': DUMMY },
    );

    const result = await callAgent(call('executor'), newScope());
    if (result.kind !== 'answered') return expect.unreachable(JSON.stringify(result));

    expect(inClone('show', `${result.commit}:copy.ini`)).toBe(DUMMY);
  });
});
