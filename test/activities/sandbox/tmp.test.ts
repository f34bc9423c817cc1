import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { runConfined } from '../../../activities/sandbox/confine.js';
import { allow, type Rule } from '../../../activities/sandbox/rules.js';
import { tmpAccess } from '../../../activities/sandbox/tmp.js';
import { emptyHome, hasBubblewrap, setEnvironment } from '../../support/sandbox.js';
import { newScope, scratch, writeFiles } from '../../support/scratch.js';

const TRY = `cat script tmux-1/default; (: > new) && echo new; (: >> script) && echo old`;

/** A stand-in for /tmp, with a user's script, tmux's socket and so many other files. */
function tmpWith(files: number) {
  const folder = join(scratch(), 'tmp');
  const crowd = Object.fromEntries(Array.from({ length: files }, (_, n) => [`file-${n}`, '']));
  writeFiles(folder, { ...crowd, script: 'script\n', 'tmux-1/default': 'socket\n' });
  return folder;
}

/** What a confined process can read and write there. */
async function reach(cwd: string, others: Rule[] = []) {
  const home = emptyHome();
  setEnvironment(home);
  const env = { PATH: process.env.PATH ?? '', HOME: home.HOME };
  const rules = [...tmpAccess(others, cwd).rules, ...others];
  const spec = { argv: ['/bin/sh', '-c', TRY], cwd, env, timeoutSeconds: 120, rules };

  const { stdout } = await runConfined({ ...spec, sandbox: 'require', who: 'tests' }, newScope());
  return stdout.trim().split('\n');
}

describe.runIf(hasBubblewrap)('/tmp shows no socket that acts for its caller, and', () => {
  it('takes new entries', async () => {
    expect(await reach(tmpWith(0))).toEqual(['script', 'new']);
  });

  it('is read-only when it is crowded', async () => {
    expect(await reach(tmpWith(300))).toEqual(['script']);
  });

  it('is writable throughout when the user has opened it', async () => {
    const folder = tmpWith(0);

    expect(await reach(folder, allow('write', [folder]))).toEqual(['script', 'new', 'old']);
  });
});
