import { execFileSync } from 'node:child_process';
import { realpathSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { throughLoader } from '../../../workers/server/loader.js';
import { scratch } from '../../support/scratch.js';

test.runIf(process.platform === 'linux')(
  'a program that is started through the loader runs, and takes the loader for its own file',
  async () => {
    vi.stubEnv('XDG_CACHE_HOME', scratch());
    onTestFinished(() => void vi.unstubAllEnvs());
    const script = join(scratch(), 'script');
    writeFileSync(script, '#!/bin/sh\n');

    const [link = '', ...rest] = (await throughLoader('/bin/sh')) ?? [];
    const ownFile = execFileSync(link, [...rest, '-c', 'readlink /proc/$$/exe; :']);

    expect(basename(link)).toBe('temporal');
    expect(ownFile.toString().trim()).toBe(realpathSync(link));
    expect(realpathSync(link)).not.toBe(realpathSync('/bin/sh'));
    expect(await throughLoader(script)).toBeNull();
  },
);
